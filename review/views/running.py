"""The admin's pages for seeing a study through: its readers, opening it and closing it."""

from typing import NamedTuple

from django.contrib import messages
from django.db.models import Sum
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.access import DatasetRequest, requires
from accounts.models import User
from common.forms import id_in
from common.refusal import Refusal
from review import studies
from review.blinding import disclose, is_blind, is_withheld, sees_progress
from review.counts import Progress, case_counts, progress_of, question_counts
from review.designs import opening_version
from review.forms import AssignForm
from review.models import Assignment, Study
from review.permissions import DESIGN_STUDIES, OPEN_AND_CLOSE_STUDIES
from review.views.study_routes import takes_study


class ReaderRow(NamedTuple):
    assignment: Assignment
    progress: Progress | None
    seconds: float | None


def reader_rows(study: Study, user: User) -> list[ReaderRow]:
    with_progress = sees_progress(user, study)
    with_time = not is_withheld(user, study)
    assignments = study.assignments.select_related("user").annotate(seconds=Sum("grades__seconds"))
    return [
        ReaderRow(
            assignment=each,
            progress=progress_of(each) if with_progress else None,
            seconds=each.seconds if with_time else None,
        )
        for each in assignments.order_by("pk")
    ]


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
        "reader_rows": reader_rows(study, request.user),
        "form": AssignForm(study),
        "seen": opening_version(study, request.user),
    }
    if not blind:
        disclose(request.user, study)
        context["counts"] = case_counts(study)
        context["questions"] = question_counts(study)
    return render(request, "review/study.html", context)


@require_POST
@requires(DESIGN_STUDIES)
@takes_study
def assign_reader(request: DatasetRequest, study: Study) -> HttpResponse:
    form = AssignForm(study, request.POST)
    if not form.is_valid():
        raise Refusal("Choose someone with the reader role, and at most 70 years of experience.")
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
