import shutil

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.access import DatasetRequest, requires
from catalog.fetching.configuration import URL, configured_archive, is_set_up
from catalog.fetching.requesting import active_fetch, start_fetch
from catalog.fetching.wanted import count_wanted
from catalog.permissions import IMPORT_EXAMS
from common.forms import id_in
from common.refusal import Refusal
from jobs.dispatch import send

BYTES_AN_EXAM = 15 * 2**20


class FetchForm(forms.Form):
    keep_non_chest = forms.BooleanField(
        required=False,
        label="Use images whose headers name another body part",
        help_text="Otherwise they are stored and set aside, for you to look at.",
    )


@requires(IMPORT_EXAMS)
def fetch_page(request: DatasetRequest) -> HttpResponse:
    """For the cohort in the address, or else for the whole dataset."""
    dataset, cohort = request.dataset, None
    if request.GET.get("cohort"):
        cohort = get_object_or_404(dataset.cohorts, pk=id_in(request.GET, "cohort"))
    form = FetchForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        source = start_fetch(dataset, cohort, request.user, form.cleaned_data["keep_non_chest"])
        assert source.job
        send(source.job)
        return redirect("import", dataset.slug, source.pk)

    context: dict[str, object] = {
        "form": form,
        "cohort": cohort,
        "cohorts": dataset.cohorts.exclude(selected_at=None).only("name", "dataset"),
        "is_set_up": is_set_up(),
        "setting": URL,
        "free_bytes": shutil.disk_usage(settings.READROOM_HOME).free,
    }
    try:
        context["archive"] = configured_archive()
        context["wanted"] = wanted = count_wanted(dataset, cohort)
        context["likely_bytes"] = wanted * BYTES_AN_EXAM
        context["under_way"] = active_fetch(dataset, cohort)
    except Refusal as refusal:
        context["problem"] = str(refusal)
    return render(request, "catalog/fetch.html", context)
