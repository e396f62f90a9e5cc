"""The admin's pages for seeing a study through: its readers, opening it and closing it."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.access import DatasetRequest, requires
from common.forms import id_in
from common.refusal import Refusal
from review import exports, studies
from review.blinding import disclose, is_blind
from review.counts import case_counts, question_counts
from review.designs import opening_version
from review.models import Study
from review.people import MAX_YEARS, missing_people
from review.permissions import DESIGN_STUDIES, OPEN_AND_CLOSE_STUDIES, SEE_STUDY_RESULTS
from review.progress import standings, unfinished_people
from review.study_forms import AssignForm
from review.views.study_routes import takes_study


@requires(DESIGN_STUDIES)
def study_list(request: DatasetRequest) -> HttpResponse:
    listed = request.dataset.studies.prefetch_related("questions", "assignments__user")
    return render(request, "review/studies.html", {"studies": listed})


@requires(DESIGN_STUDIES)
@takes_study
def study_page(request: DatasetRequest, study: Study) -> HttpResponse:
    blind = is_blind(request.user, study)
    if study.state == Study.State.CLOSED and not blind:
        return redirect("study-results", request.dataset.slug, study.pk)
    context: dict[str, object] = {
        "study": study,
        "blind": blind,
        "reader_rows": standings(study, request.user),
        "form": AssignForm(study),
        "seen": opening_version(study, request.user),
    }
    if study.state == Study.State.DRAFT:
        context["missing"] = missing_people(study)
    if not blind:
        disclose(request.user, study)
        context["counts"] = case_counts(study)
        context["questions"] = question_counts(study)
        context["unfinished"] = unfinished_people(study)
    return render(request, "review/study.html", context)


@require_POST
@requires(DESIGN_STUDIES)
@takes_study
def assign_reader(request: DatasetRequest, study: Study) -> HttpResponse:
    form = AssignForm(study, request.POST)
    if not form.is_valid():
        raise Refusal(
            f"Choose someone with the reader role, and at most {MAX_YEARS} years of experience."
        )
    replaces = study.assignments.filter(pk=id_in(request.POST, "replaces")).first()
    studies.assign(study, request.user, **form.cleaned_data, replaces=replaces)
    return redirect("study", request.dataset.slug, study.pk)


@require_POST
@requires(DESIGN_STUDIES)
@takes_study
def unassign_reader(request: DatasetRequest, study: Study, assignment_id: int) -> HttpResponse:
    assignment = study.assignments.filter(pk=assignment_id).first()
    if assignment is None:
        raise Refusal("That reader has been removed already.")
    studies.unassign(assignment, request.user)
    return redirect("study", request.dataset.slug, study.pk)


@require_POST
@requires(OPEN_AND_CLOSE_STUDIES)
@takes_study
def open_study(request: DatasetRequest, study: Study) -> HttpResponse:
    studies.open_study(study, request.user, request.POST.get("seen"))
    messages.success(request, "The study is open. Its readers find it when they sign in.")
    return redirect("study", request.dataset.slug, study.pk)


@require_POST
@requires(OPEN_AND_CLOSE_STUDIES)
@takes_study
def close_study(request: DatasetRequest, study: Study) -> HttpResponse:
    studies.close_study(study, request.user)
    return redirect("study", request.dataset.slug, study.pk)


@require_POST
@requires(DESIGN_STUDIES)
@takes_study
def delete_draft(request: DatasetRequest, study: Study) -> HttpResponse:
    studies.delete_draft(study, request.user)
    messages.success(request, f"The draft “{study}” is deleted.")
    return redirect("studies", request.dataset.slug)


@requires(SEE_STUDY_RESULTS)
@takes_study
def marks_csv(request: DatasetRequest, study: Study) -> HttpResponseBase:
    return exports.marks_download(study, request.user)
