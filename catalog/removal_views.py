from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.access import DatasetRequest, requires
from catalog import removal
from catalog.leftovers import imports_with_unread_files
from catalog.permissions import REMOVE_PATIENTS
from common.forms import id_in, refusals_as_errors
from corpus.removed import lift_removal
from jobs.models import Job
from review.blinding import disclose


class FindPatientForm(forms.Form):
    typed = forms.CharField(label="Patient id or exam id, as the source has it", max_length=200)


@requires(REMOVE_PATIENTS)
def removals(request: DatasetRequest) -> HttpResponse:
    dataset = request.dataset
    if "remove" in request.POST:
        if chosen := dataset.patients.filter(pk=id_in(request.POST, "remove")).first():
            removal.request_removal(chosen, request.user)
        else:
            messages.info(request, "This patient is no longer in the dataset.")
        return redirect(request.path)
    if "lift" in request.POST:
        lifted = get_object_or_404(dataset.removals, job=id_in(request.POST, "lift"))
        lift_removal(lifted, request.user)
        messages.success(request, "Imports no longer skip this patient.")
        return redirect(request.path)

    form = FindPatientForm(request.POST or None)
    if form.is_valid():
        with refusals_as_errors(form):
            # By number, so that the id stays out of addresses and proxies' logs.
            found = removal.find_patient(dataset, form.cleaned_data["typed"])
            return redirect(f"{request.path}?patient={found.pk}")
    jobs = dataset.jobs.filter(kind=removal.REMOVE)
    done = jobs.filter(state=Job.State.DONE).select_related("created_by", "removal")
    page = Paginator(done, 50).get_page(request.GET.get("page"))
    context: dict[str, Any] = {
        "form": form,
        "job": jobs.first(),
        "page": page,
        "removed": [(job, job.result_as(removal.RemovalResult)) for job in page],
    }
    if patient := dataset.patients.filter(pk=id_in(request.GET, "patient")).first():
        uses = removal.uses_of(patient)
        context.update(patient=patient, uses=uses, discarded=imports_with_unread_files(dataset))
        for study in dataset.studies.filter(pk__in=uses.studies):
            disclose(request.user, study)
    return render(request, "catalog/removals.html", context)
