from django import forms
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from accounts.access import DatasetRequest, requires
from common.uploads import keep_uploads
from curation.models import Rule
from curation.permissions import EXPORT_TAGS, IMPORT_TAGS
from curation.tagging import tag_files
from jobs.dispatch import send


class TagFileForm(forms.Form):
    file = forms.FileField(label="An exported file")


@requires(IMPORT_TAGS)
def transfer_page(request: DatasetRequest) -> HttpResponse:
    dataset = request.dataset
    form = TagFileForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        path = keep_uploads([form.cleaned_data["file"]])
        send(tag_files.tag_import_jobs(dataset, request.user, path)[0])
        return redirect(request.path)
    context = {
        "form": form,
        "job": dataset.jobs.filter(kind=tag_files.IMPORT_TAGS).first(),
        "tags": dataset.tags.count(),
        "rules": dataset.rules.filter(state=Rule.State.APPROVED).count(),
    }
    return render(request, "curation/transfer.html", context)


@requires(EXPORT_TAGS)
def export_tags(request: DatasetRequest) -> HttpResponseBase:
    return tag_files.tag_download(request.dataset, request.user)
