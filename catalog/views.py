from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.access import DatasetRequest, SignedInRequest, datasets_of, requires
from accounts.models import Role
from accounts.permissions import ENTER_DATASET, require_site_admin
from catalog.datasets import create_dataset
from catalog.forms import DatasetForm
from catalog.goals.labelling import labelling
from catalog.goals.studying import studying
from catalog.goals.validating import validating
from common.forms import refusals_as_errors
from corpus.inventory import counts_of
from corpus.resplitting import reports_to_split_again
from curation.ontology.findings import Ontology
from curation.refresh_requests import refresh_if_outdated
from curation.visibility import Visible
from jobs.models import Job
from review.worklists import readable_now


def home(request: SignedInRequest) -> HttpResponse:
    datasets = list(datasets_of(request.user))
    return redirect("dataset", datasets[0].slug) if len(datasets) == 1 else redirect("datasets")


def dataset_list(request: SignedInRequest) -> HttpResponse:
    if request.method == "POST":
        require_site_admin(request.user)
    form = DatasetForm(request.POST or None)
    if form.is_valid():
        with refusals_as_errors(form):
            return redirect("dataset", create_dataset(by=request.user, **form.cleaned_data).slug)
    return render(
        request, "catalog/datasets.html", {"datasets": datasets_of(request.user), "form": form}
    )


@requires(ENTER_DATASET)
def dataset_home(request: DatasetRequest) -> HttpResponse:
    dataset = request.dataset
    if Role.CURATOR not in request.roles:
        return redirect("reading", dataset.slug)
    visible = Visible(request.user, dataset)
    refresh_if_outdated(dataset, Ontology(dataset).lexicon_version)
    counts = counts_of(dataset, visible.withheld)
    goals = [labelling(visible, counts), validating(visible, counts)]
    if Role.ADMIN in request.roles:
        goals.append(studying(visible, counts))
    context: dict[str, object] = {
        "goals": goals,
        "withheld": visible.withheld,
        "busy": dataset.jobs.filter(state__in=Job.ACTIVE).exists(),
        "to_read": readable_now(request.user, dataset),
    }
    if Role.ADMIN in request.roles and not visible.is_blinded:
        context["to_split_again"] = reports_to_split_again(dataset)
    return render(request, "catalog/home.html", context)
