from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.access import DatasetRequest, requires
from catalog import removal
from catalog.permissions import REMOVE_PATIENTS
from common.forms import id_in, refusals_as_errors
from review.blinding import disclose


class FindPatientForm(forms.Form):
    typed = forms.CharField(label="Patient id or exam id, as the source has it", max_length=200)


@requires(REMOVE_PATIENTS)
def removals(request: DatasetRequest) -> HttpResponse:
    dataset = request.dataset
    patient = dataset.patients.filter(pk=id_in(request.GET, "patient")).first()
    if "remove" in request.POST:
        chosen = get_object_or_404(dataset.patients, pk=id_in(request.POST, "remove"))
        removal.request_removal(chosen, request.user)
        return redirect(request.path)
    form = FindPatientForm(request.POST or None)
    if form.is_valid():
        with refusals_as_errors(form):
            # By number, so that the id stays out of addresses and proxies' logs.
            found = removal.find_patient(dataset, form.cleaned_data["typed"])
            return redirect(f"{request.path}?patient={found.pk}")
    context: dict[str, Any] = {"form": form, "patient": patient}
    context["jobs"] = dataset.jobs.filter(kind=removal.REMOVE).select_related("created_by")[:50]
    if patient:
        context["uses"] = uses = removal.uses_of(patient)
        for study in dataset.studies.filter(pk__in=uses["studies"]):
            disclose(request.user, study)
    return render(request, "catalog/removals.html", context)
