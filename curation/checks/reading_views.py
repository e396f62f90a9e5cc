"""Reading a check's reports, and settling disagreements. No label or suggestion shows here."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.access import DatasetRequest, requires
from accounts.audit import audit
from common.refusal import Refusal
from curation.checks import reading
from curation.checks.models import LabelCheck, ReportReading, SampledReport
from curation.checks.permissions import CHECK_LABELS
from curation.checks.references import DISPUTED
from curation.checks.views import find_check
from curation.language.decisions import PRESENT, UNCERTAIN
from curation.ontology.findings import Ontology

DESCRIBED = ("key", "name", "group", "definition", "abbreviations")


@requires(CHECK_LABELS)
def next_report(request: DatasetRequest, check_id: int) -> HttpResponse:
    check = find_check(request, check_id)
    if check.closed_at is None and check.is_ready:
        if sampled := reading.hold_next(check, request.user):
            return redirect("read-report", request.dataset.slug, check.pk, sampled.position)
        messages.info(request, "No report is left for you to read.")
    return redirect("label-check", request.dataset.slug, check.pk)


@requires(CHECK_LABELS)
def read_report(request: DatasetRequest, check_id: int, position: int) -> HttpResponse:
    check = find_check(request, check_id)
    sampled = get_object_or_404(check.sample.select_related("report"), position=position)
    if request.method == "POST":
        findings = _posted_findings(request)
        try:
            reading.save_reading(sampled, request.user, findings)
            return redirect("next-report", request.dataset.slug, check.pk)
        except Refusal as refusal:
            messages.error(request, str(refusal))
    elif check.closed_at:
        return redirect("label-check", request.dataset.slug, check.pk)
    else:
        earlier = reading.own_reading(sampled, request.user)
        findings = earlier.findings if earlier else {}
    own = ReportReading.objects.filter(
        sampled__label_check=check, user=request.user, is_adjudication=False
    )
    context = {
        "done": own.values("sampled").distinct().count(),
        "reports": check.sample.count(),
        "previous": own.filter(sampled__position__lt=position).order_by("sampled__position").last(),
    }
    return _report_page(request, check, sampled, findings, context)


@requires(CHECK_LABELS)
def settle_report(request: DatasetRequest, check_id: int) -> HttpResponse:
    check = find_check(request, check_id)
    typed = None
    position = request.POST.get("position", "")
    if position.isdecimal() and len(position) < 9:
        sampled = get_object_or_404(check.sample, position=position)
        typed = _posted_findings(request)
        try:
            reading.adjudicate(sampled, request.user, typed, request.POST.get("seen", ""))
            return redirect(request.path)
        except Refusal as refusal:
            messages.error(request, str(refusal))
    disputes = [] if check.closed_at else reading.disputes_for(check)
    if typed is not None:
        disputes = [each for each in disputes if str(each.sampled.position) == position]
    if not disputes:
        return redirect("label-check", request.dataset.slug, check.pk)
    dispute = disputes[0]
    names = Ontology(request.dataset).names
    context = {
        "disputes": len(disputes),
        "seen": reading.readings_version(dispute.sampled),
        "people": [each.user for each in dispute.readings],
        "disagreements": [
            (names[key], [each.findings.get(key, "absent") for each in dispute.readings])
            for key, answer in sorted(dispute.reference.items())
            if answer == DISPUTED
        ],
    }
    findings = dispute.reference if typed is None else typed
    return _report_page(request, check, dispute.sampled, findings, context)


def _posted_findings(request: DatasetRequest) -> dict[str, str]:
    findings = dict.fromkeys(request.POST.getlist(UNCERTAIN), UNCERTAIN)
    findings.update(dict.fromkeys(request.POST.getlist(PRESENT), PRESENT))
    return findings


def _report_page(
    request: DatasetRequest,
    check: LabelCheck,
    sampled: SampledReport,
    findings: dict[str, str],
    context: dict[str, Any],
) -> HttpResponse:
    audit(request.user, request.dataset, "exam viewed", exam=sampled.report.exam_id)
    asked = request.dataset.findings.filter(key__in=check.findings).order_by("group", "name")
    setup = {
        "findings": list(asked.values(*DESCRIBED)),
        "chosen": {key: said for key, said in findings.items() if said in (PRESENT, UNCERTAIN)},
    }
    shared = {"check": check, "sampled": sampled, "setup": setup}
    return render(request, "checks/report.html", shared | context)
