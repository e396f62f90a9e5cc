from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import DatasetRequest, requires
from common.forms import id_in, refusals_as_errors
from common.refusal import Refusal
from curation.models import Finding
from curation.ontology import ontology_files
from curation.ontology.findings import Ontology, merge_or_retire, save_finding
from curation.ontology.forms import FindingForm
from curation.permissions import DESCRIBE_FINDINGS, IMPORT_ONTOLOGY, MERGE_OR_RETIRE_FINDINGS
from curation.refresh_requests import request_refresh


@requires(DESCRIBE_FINDINGS)
def ontology_page(request: DatasetRequest) -> HttpResponse:
    findings = request.dataset.findings.select_related("merged_into").order_by("group", "name")
    context = {"findings": findings, "shipped": ontology_files.SHIPPED}
    return render(request, "curation/ontology.html", context)


@requires(DESCRIBE_FINDINGS)
def finding_page(request: DatasetRequest, finding_id: int | None = None) -> HttpResponse:
    dataset = request.dataset
    finding = (
        get_object_or_404(dataset.findings, pk=finding_id)
        if finding_id
        else Finding(dataset=dataset)
    )
    name = finding.name
    form = FindingForm(request.POST or None, instance=finding)
    if form.is_valid():
        with refusals_as_errors(form):
            save_finding(finding, request.user)
            return _changed(request, f"Saved {finding.name}.")
    others = [other for other in Ontology(dataset).live if other != finding]
    context = {"form": form, "finding": finding, "name": name, "others": others}
    return render(request, "curation/finding.html", context)


@require_POST
@requires(MERGE_OR_RETIRE_FINDINGS)
def finding_fate(request: DatasetRequest, finding_id: int) -> HttpResponse:
    findings, fate = request.dataset.findings, request.POST.get("fate")
    finding = get_object_or_404(findings, pk=finding_id)
    into = get_object_or_404(findings, pk=id_in(request.POST, "into")) if fate == "merge" else None
    merge_or_retire(finding, request.user, into=into, retired=fate == "retire")
    state = f"merged into {into}" if into else "retired" if fate == "retire" else "in use again"
    return _changed(request, f"{finding} is {state}. Its tags are kept.")


@requires(DESCRIBE_FINDINGS)
def export_ontology(request: DatasetRequest) -> HttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="ontology.toml"'}
    text = ontology_files.export_ontology(request.dataset)
    return HttpResponse(text, content_type="application/toml", headers=headers)


@require_POST
@requires(IMPORT_ONTOLOGY)
def import_ontology(request: DatasetRequest) -> HttpResponse:
    if uploads := request.FILES.getlist("file"):
        content = uploads[0].read(ontology_files.MAX_BYTES + 1)
    elif (name := request.POST.get("shipped", "")) in ontology_files.SHIPPED:
        content = ontology_files.shipped_ontology(name)
    else:
        raise Refusal("Choose a file or a shipped ontology.")
    count = ontology_files.import_ontology(
        request.dataset, content, request.user, "replace" in request.POST
    )
    return _changed(request, f"Imported {count} findings.")


def _changed(request: DatasetRequest, message: str) -> HttpResponse:
    request_refresh(request.dataset, request.user)
    messages.success(request, message)
    return redirect("ontology", request.dataset.slug)
