import copy

from django.contrib import messages
from django.core import signing
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import DatasetRequest, requires
from common.forms import id_in
from common.refusal import Refusal
from common.stale_forms import StaleForm, require_unchanged, version_of
from curation.forms import show_again
from curation.models import Finding
from curation.ontology import ontology_files
from curation.ontology.findings import (
    DESCRIBING,
    Ontology,
    merge_or_retire,
    save_finding,
    version_of_finding,
)
from curation.ontology.forms import FindingForm
from curation.ontology.importing import import_entries, is_fresh, preview_entries
from curation.permissions import DESCRIBE_FINDINGS, IMPORT_ONTOLOGY, MERGE_OR_RETIRE_FINDINGS
from curation.refresh_requests import request_refresh

CARRIED_FILE = "ontology-import"  # the salt that signs a file while its import waits for an answer


@requires(DESCRIBE_FINDINGS)
def ontology_page(request: DatasetRequest) -> HttpResponse:
    findings = request.dataset.findings.select_related("merged_into").order_by("group", "name")
    context = {"findings": findings, "shipped": ontology_files.SHIPPED}
    return render(request, "curation/ontology.html", context)


@requires(DESCRIBE_FINDINGS)
def finding_page(request: DatasetRequest, finding_id: int | None = None) -> HttpResponse:
    dataset = request.dataset
    stored = Finding(dataset=dataset)
    if finding_id:
        stored = get_object_or_404(dataset.findings, pk=finding_id)
    version = version_of_finding(stored)
    initial = {"seen": version}
    versions = (
        list(stored.versions.select_related("replaced_by", "merged_into")) if finding_id else []
    )
    earlier = next((each for each in versions if each.pk == id_in(request.GET, "version")), None)
    if earlier:
        initial.update({field: getattr(earlier, field) for field in DESCRIBING})
    # The form writes what was typed into its instance, and the page also shows what is stored.
    form = FindingForm(request.POST or None, instance=copy.copy(stored), initial=initial)
    is_stale = False
    if form.is_valid():
        try:
            save_finding(form.instance, request.user, form.cleaned_data["seen"])
        except StaleForm as stale:
            show_again(form, stale, version)
            is_stale = True
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            return _changed(request, f"Saved {form.instance.name}.")
    context = {
        "form": form,
        "finding": stored,
        "version": version,
        "versions": versions,
        "earlier": earlier,
        "is_stale": is_stale,
        "others": [other for other in Ontology(dataset).live if other != stored],
    }
    return render(request, "curation/finding.html", context)


@require_POST
@requires(MERGE_OR_RETIRE_FINDINGS)
def merge_retire_or_restore(request: DatasetRequest, finding_id: int) -> HttpResponse:
    findings = request.dataset.findings
    finding = get_object_or_404(findings, pk=finding_id)
    action = request.POST.get("fate")
    seen = request.POST.get("seen", "")
    into = None
    if action == "merge":
        into = get_object_or_404(findings, pk=id_in(request.POST, "into"))
    elif action == "retire":
        merged = Ontology(request.dataset).merged_into(finding)
        listed = version_of([each.key for each in merged])
        if merged and request.POST.get("confirmed") != listed:
            context = {"finding": finding, "merged": merged, "listed": listed, "seen": seen}
            return render(request, "curation/retire.html", context)
    try:
        if action not in ("merge", "retire", "restore"):
            raise Refusal("Choose whether to merge it, retire it or use it again.")
        if action != "restore" and finding.merged_into not in (None, into):
            raise Refusal(f"{finding} has meanwhile been merged into {finding.merged_into}.")
        merge_or_retire(finding, request.user, into=into, retired=action == "retire", seen=seen)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("finding", request.dataset.slug, finding.pk)
    if into:
        state = f"merged into {into}"
    elif finding.is_retired:
        state = "retired"
    else:
        state = "in use again"
    return _changed(request, f"{finding} is {state}. Its tags are kept.")


@requires(DESCRIBE_FINDINGS)
def export_ontology(request: DatasetRequest) -> HttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="ontology.toml"'}
    text = ontology_files.export_ontology(request.dataset)
    return HttpResponse(text, content_type="application/toml", headers=headers)


@require_POST
@requires(IMPORT_ONTOLOGY)
def import_ontology(request: DatasetRequest) -> HttpResponse:
    """If it would change any finding that is here, this shows what, and asks."""
    dataset = request.dataset
    content = _chosen_file(request)
    entries = ontology_files.read_ontology(content)
    retire_others = "replace" in request.POST
    preview = preview_entries(dataset, entries, request.user, retire_others=retire_others)
    version = version_of(preview.differences, [finding.key for finding in preview.retired])
    choice = request.POST.get("choice")
    if choice:
        try:
            require_unchanged(request.POST.get("seen"), version, "The list of findings")
        except StaleForm as stale:
            messages.error(request, str(stale))
            choice = None
    if (preview.differences or preview.retired) and not choice and not is_fresh(dataset):
        context = {
            "preview": preview,
            "carried": signing.dumps(content.decode(), salt=CARRIED_FILE, compress=True),
            "retire_others": retire_others,
            "version": version,
        }
        return render(request, "curation/ontology_import.html", context)
    done = import_entries(
        dataset, entries, request.user, retire_others=retire_others, overwrite=choice == "overwrite"
    )
    message = f"Imported {len(done.findings)} findings, {len(done.added)} of them new."
    if done.differences and done.is_overwritten:
        message += " What the file replaced is kept on each finding's page."
    elif done.differences:
        message += " Where the file differs, your version stays."
    return _changed(request, message)


def _chosen_file(request: DatasetRequest) -> bytes:
    if uploads := request.FILES.getlist("file"):
        return uploads[0].read(ontology_files.MAX_BYTES + 1)
    if (name := request.POST.get("shipped", "")) in ontology_files.SHIPPED:
        return ontology_files.shipped_ontology(name)
    try:
        return signing.loads(request.POST.get("carried", ""), salt=CARRIED_FILE).encode()
    except signing.BadSignature:
        raise Refusal("Choose a file, or one of Readroom's lists.") from None


def _changed(request: DatasetRequest, message: str) -> HttpResponse:
    request_refresh(request.dataset, request.user)
    messages.success(request, message)
    return redirect("ontology", request.dataset.slug)
