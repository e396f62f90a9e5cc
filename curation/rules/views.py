from typing import NamedTuple

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import DatasetRequest, requires
from common.forms import id_in
from common.proportions import Proportion
from common.refusal import Refusal
from common.stale_forms import StaleForm
from curation.figures import Impact
from curation.forms import show_again
from curation.models import Rule
from curation.ontology.findings import Ontology
from curation.permissions import DECIDE_RULES
from curation.refresh_requests import active_refresh, refresh_if_outdated
from curation.rules import approval, evidence
from curation.rules.forms import RuleForm
from curation.suggestions.highlighting import marked
from curation.visibility import Visible


class RuleRow(NamedTuple):
    rule: Rule
    says: str
    impact: Impact | None
    precision: Proportion | None


@requires(DECIDE_RULES)
def rule_list(request: DatasetRequest) -> HttpResponse:
    visible = Visible(request.user, request.dataset)
    ontology = Ontology(request.dataset)
    refresh_if_outdated(request.dataset, ontology.lexicon_version)
    precision = evidence.measured_precision(visible, ontology)
    rules = visible.rules().select_related("decided_by")

    def row(rule: Rule) -> RuleRow:
        says = ontology.describe(rule.decision)
        return RuleRow(rule, says, visible.impact(rule), precision.get(rule.pk))

    revoked = rules.filter(state=Rule.State.REVOKED).exclude(decided_at=None)
    context = {
        "job": active_refresh(request.dataset),
        "proposed": [row(rule) for rule in evidence.worth_reviewing(visible)],
        "approved": [row(rule) for rule in rules.filter(state=Rule.State.APPROVED)],
        "revoked": [row(rule) for rule in revoked],
        "withheld": visible.withheld,
    }
    return render(request, "curation/rules.html", context)


@requires(DECIDE_RULES)
def rule_page(request: DatasetRequest, rule_id: int) -> HttpResponse:
    visible = Visible(request.user, request.dataset)
    ontology = Ontology(request.dataset)
    # The job is read first, so that a page which lacks its result still waits for it.
    job = active_refresh(request.dataset)
    rule = get_object_or_404(visible.rules(), pk=rule_id)
    impact = visible.impact(rule)
    context = {
        "rule": rule,
        "impact": impact,
        "says": ontology.describe(rule.decision),
        "sample": [
            (sentence, marked(sentence.text, {"evidence": sentence.marks}))
            for sentence in evidence.sample_of(rule, visible)
        ],
        "precision": evidence.measured_precision(visible, ontology).get(rule.pk),
        "job": None if impact else job,
        "withheld": visible.withheld,
    }
    return render(request, "curation/rule.html", context)


@requires(DECIDE_RULES)
def write_rule(request: DatasetRequest) -> HttpResponse:
    dataset = request.dataset
    old = Visible(request.user, dataset).rules().filter(pk=id_in(request.GET, "from")).first()
    form = RuleForm(dataset, request.POST or None, old)
    if form.is_valid():
        typed = form.cleaned_data
        try:
            rule = approval.write_rule(
                dataset,
                request.user,
                typed["name"],
                typed["pattern"],
                form.decision(),
                replaces=old,
                seen=typed["seen"],
            )
        except StaleForm as stale:
            show_again(form, stale, old.state if old else "")
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            return redirect("rule", dataset.slug, rule.pk)
    return render(request, "curation/rule_form.html", {"form": form, "old": old})


@require_POST
@requires(DECIDE_RULES)
def approve_rule(request: DatasetRequest, rule_id: int) -> HttpResponse:
    visible = Visible(request.user, request.dataset)
    rule = get_object_or_404(visible.rules(), pk=rule_id)
    try:
        approval.approve_rule(rule, request.user)
    except Refusal as refusal:
        return _refused(request, rule, refusal)
    messages.success(request, f"Approved: {rule.name}")
    return _next_proposal(visible)


@require_POST
@requires(DECIDE_RULES)
def revoke_rule(request: DatasetRequest, rule_id: int) -> HttpResponse:
    visible = Visible(request.user, request.dataset)
    rule = get_object_or_404(visible.rules(), pk=rule_id)
    try:
        approval.revoke_rule(rule, request.user, request.POST.get("seen", ""))
    except Refusal as refusal:
        return _refused(request, rule, refusal)
    if rule.state == Rule.State.PROPOSED:
        messages.success(request, f"Rejected: {rule.name}")
        return _next_proposal(visible)
    messages.success(request, f"Revoked: {rule.name}")
    return redirect("rules", request.dataset.slug)


def _refused(request: DatasetRequest, rule: Rule, refusal: Refusal) -> HttpResponse:
    messages.error(request, str(refusal))
    return redirect("rule", request.dataset.slug, rule.pk)


def _next_proposal(visible: Visible) -> HttpResponse:
    if waiting := evidence.worth_reviewing(visible):
        return redirect("rule", visible.dataset.slug, waiting[0].pk)
    return redirect("rules", visible.dataset.slug)
