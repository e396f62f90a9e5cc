from typing import Any, NamedTuple

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Model
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST

from accounts.access import DatasetRequest, requires
from common.forms import id_in, refusals_as_errors
from common.refusal import Refusal
from common.stale_forms import StaleForm
from corpus.models import Exam, Split
from curation.cohorts import defining
from curation.cohorts.conditions import SEX_NAMES
from curation.cohorts.exports import PARQUET, cohort_download
from curation.cohorts.forms import CohortForm, ExportForm, NamingForm
from curation.cohorts.id_lists import IdList
from curation.cohorts.members import exam_ids, is_outdated
from curation.cohorts.models import Cohort
from curation.cohorts.permissions import DEFINE_COHORTS, EXPORT_COHORTS, SEE_COHORTS

EXAMS_A_PAGE = 20
COHORTS_A_PAGE = 50
# By model, the page of each kind of thing that uses cohorts.
PAGES = {"labelcheck": "label-check", "run": "run", "study": "study", "validation": "validation"}


class Use(NamedTuple):
    kind: str
    thing: Model
    route: str | None


@requires(SEE_COHORTS)
def cohort_list(request: DatasetRequest) -> HttpResponse:
    cohorts = request.dataset.cohorts.select_related("job")
    page = Paginator(cohorts, COHORTS_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "cohorts/list.html", {"page": page})


@requires(DEFINE_COHORTS)
def new_cohort(request: DatasetRequest) -> HttpResponse:
    dataset = request.dataset
    like = None
    if like_id := id_in(request.GET, "like"):
        like = _cohort(request, like_id)
    form = CohortForm(dataset, like, request.POST or None, request.FILES or None)
    if like:
        form.initial["name"] = f"Copy of {like}"[: defining.MAX_NAME]
    if form.is_valid():
        with refusals_as_errors(form):
            definition = form.definition()
            cohort = defining.create_cohort(dataset, request.user, definition)
            return _after_saving(request, cohort, definition)
    return render(request, "cohorts/form.html", {"form": form})


@requires(DEFINE_COHORTS)
def edit_cohort(request: DatasetRequest, cohort_id: int) -> HttpResponse:
    cohort = _cohort(request, cohort_id)
    # Criteria from a page that was opened before the freeze are refused, and not passed over.
    only_names = cohort.is_frozen and "per_patient" not in request.POST
    kind = NamingForm if only_names else CohortForm
    form = kind(request.dataset, cohort, request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusals_as_errors(form):
            definition = form.definition()
            try:
                defining.change_cohort(cohort, request.user, definition, form.cleaned_data["seen"])
            except StaleForm:
                form.data = request.POST.copy()
                form.data["seen"] = defining.version_of_cohort(cohort)
                raise
            return _after_saving(request, cohort, definition)
    context = {"form": form, "cohort": cohort, "only_names": only_names}
    return render(request, "cohorts/form.html", context)


@requires(SEE_COHORTS)
def cohort_page(request: DatasetRequest, cohort_id: int) -> HttpResponse:
    cohort = _cohort(request, cohort_id)
    context: dict[str, Any] = {
        "cohort": cohort,
        "job": cohort.job,
        "why_not_deleted": defining.why_not_deleted(cohort, request.user),
    }
    if cohort.is_selected:
        makeup = cohort.makeup
        ids: Any = exam_ids(cohort)
        page = Paginator(ids, EXAMS_A_PAGE).get_page(request.GET.get("page"))
        exams = Exam.objects.filter(pk__in=[int(pk) for pk in page]).select_related("patient")
        context |= {
            "makeup": makeup,
            "splits": [(s, makeup.splits[s]) for s in Split.values if s in makeup.splits],
            "sexes": [(SEX_NAMES[s], makeup.sexes[s]) for s in SEX_NAMES if s in makeup.sexes],
            "is_outdated": is_outdated(cohort),
            "uses": [_use(request, thing) for thing in defining.users_of(cohort)],
            "page": page,
            "exams": exams.order_by("pk"),
            "export_form": ExportForm(cohort),
        }
    return render(request, "cohorts/cohort.html", context)


@require_POST
@requires(DEFINE_COHORTS)
def select_again(request: DatasetRequest, cohort_id: int) -> HttpResponse:
    defining.select_again(_cohort(request, cohort_id), request.user)
    return redirect("cohort", request.dataset.slug, cohort_id)


@require_POST
@requires(DEFINE_COHORTS)
def delete_cohort(request: DatasetRequest, cohort_id: int) -> HttpResponse:
    defining.delete_cohort(_cohort(request, cohort_id), request.user)
    return redirect("cohorts", request.dataset.slug)


@require_GET
@requires(EXPORT_COHORTS)
def export_cohort(request: DatasetRequest, cohort_id: int) -> HttpResponseBase:
    cohort = _cohort(request, cohort_id)
    form = ExportForm(cohort, request.GET)
    if not form.is_valid():
        raise Refusal("That file or label set is not on offer. Open the cohort's page again.")
    chosen = form.cleaned_data
    return cohort_download(cohort, request.user, chosen["table"] or PARQUET, chosen["label_set"])


def _cohort(request: DatasetRequest, cohort_id: int) -> Cohort:
    return get_object_or_404(request.dataset.cohorts.select_related("job"), pk=cohort_id)


def _after_saving(
    request: DatasetRequest, cohort: Cohort, definition: defining.Definition
) -> HttpResponse:
    if isinstance(definition.listed, IdList) and definition.listed.warning:
        messages.warning(request, definition.listed.warning)
    return redirect("cohort", request.dataset.slug, cohort.pk)


def _use(request: DatasetRequest, thing: Model) -> Use:
    model = str(thing._meta.model_name)
    can_open = "admin" in request.roles or model == "labelcheck"
    return Use(str(thing._meta.verbose_name), thing, PAGES.get(model) if can_open else None)
