from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import DatasetRequest, requires
from common.refusal import Refusal
from common.uploads import keep_uploads
from curation.models import Rule
from curation.permissions import EXPORT_TAGS, IMPORT_TAGS
from curation.tagging import tag_files, tag_import
from curation.tagging.forms import TagFileForm
from curation.visibility import Visible
from jobs.dispatch import send


@requires(IMPORT_TAGS)
def transfer_page(request: DatasetRequest) -> HttpResponse:
    dataset = request.dataset
    form = TagFileForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        path = keep_uploads([form.cleaned_data["file"]])
        send(tag_import.tag_import_jobs(dataset, request.user, path)[0])
        return redirect(request.path)
    visible = Visible(request.user, dataset)
    job = dataset.jobs.filter(kind=tag_import.IMPORT_TAGS, created_by=request.user).first()
    context: dict[str, object] = {
        "form": form,
        "job": job,
        "tags": visible.tags().count(),
        "rules": visible.rules().filter(state=Rule.State.APPROVED).count(),
        "withheld": visible.withheld,
    }
    if job and (result := job.result_as(tag_import.TagsImported)):
        left = tag_import.still_differing(dataset, result)
        rules = visible.rules().in_bulk([each.rule for each in left.rule_differences])
        context["imported"] = left
        context["rule_rows"] = [
            (rules[each.rule], each) for each in left.rule_differences if each.rule in rules
        ]
    return render(request, "curation/transfer.html", context)


@require_POST
@requires(IMPORT_TAGS)
def take_differences(request: DatasetRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(request.dataset.jobs, pk=job_id, kind=tag_import.IMPORT_TAGS)
    try:
        tag_import.take_differences(job, request.user, request.POST.get("seen", ""))
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(
            request, "The file's versions are in place. Each finding's page keeps the earlier one."
        )
    return redirect("transfer-tags", request.dataset.slug)


@requires(EXPORT_TAGS)
def export_tags(request: DatasetRequest) -> HttpResponseBase:
    return tag_files.tag_download(request.dataset, request.user)
