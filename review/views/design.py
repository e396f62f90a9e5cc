"""The admin's pages for designing a study and seeing it through."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, Sum
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import DatasetRequest, requires
from common.forms import id_in, refusals_as_errors
from common.refusal import Refusal
from corpus.embargoes import require_visible
from curation.labels.search_views import hits_context, save_checked_hits
from review import studies
from review.blinding import disclose, is_blind
from review.forms import AssignForm, QuestionForm, StudyForm
from review.grading import cases_done
from review.models import Study
from review.permissions import DESIGN_STUDIES, OPEN_AND_CLOSE_STUDIES


def any_study(request: DatasetRequest, study_id: int) -> Study:
    # With its job in one query: read later, the job could be done and its result missed.
    return get_object_or_404(request.dataset.studies.select_related("job"), pk=study_id)


def unblinded_study(request: DatasetRequest, study_id: int) -> Study:
    return disclose(request.user, any_study(request, study_id))


def study_context(study: Study) -> dict[str, Any]:
    assignments = study.assignments.select_related("user").annotate(seconds=Sum("grades__seconds"))
    return {
        "study": study,
        "questions": study.questions.select_related("search"),
        "assignments": [(each, cases_done(each)) for each in assignments.order_by("pk")],
        "pools": dict(study.cases.order_by().values_list("pool").annotate(Count("pk"))),
    }


@requires(DESIGN_STUDIES)
def study_list(request: DatasetRequest) -> HttpResponse:
    listed = request.dataset.studies.prefetch_related("questions", "assignments__user")
    return render(request, "review/studies.html", {"studies": listed})


@requires(DESIGN_STUDIES)
def design_study(request: DatasetRequest, study_id: int | None = None) -> HttpResponse:
    study = unblinded_study(request, study_id) if study_id else Study(dataset=request.dataset)
    form = StudyForm(study, request.POST or None, request.FILES or None)
    if form.is_valid():
        require_visible(request.user, request.dataset, study.split)
        with refusals_as_errors(form):
            studies.save_draft(study, request.user, list(form.cleaned_data["findings"]))
            return redirect("study", request.dataset.slug, study.pk)
    return render(
        request, "review/study_form.html", {"form": form, "study": study, "editing": study_id}
    )


@requires(DESIGN_STUDIES)
def study_page(request: DatasetRequest, study_id: int) -> HttpResponse:
    study = any_study(request, study_id)
    if study.state == Study.State.CLOSED:
        return redirect("study-results", request.dataset.slug, study.pk)
    blind = is_blind(request.user, study)
    context = study_context(study) | {"blind": blind, "form": AssignForm(study)}
    if not blind:
        disclose(request.user, study)
        context["searches"] = [
            (
                q,
                q.search.hits.filter(is_struck=False).count(),
                q.opinions.filter(report=True).count(),
            )
            for q in study.questions.all()
        ]
    return render(request, "review/study.html", context)


@requires(DESIGN_STUDIES)
def question_page(request: DatasetRequest, study_id: int, question_id: int) -> HttpResponse:
    study = unblinded_study(request, study_id)
    question = get_object_or_404(study.questions, pk=question_id)
    if "checked" in request.POST:
        with transaction.atomic():
            studies.draw_again(study, request.user)
            following = save_checked_hits(request, question.search)
        return following or redirect("study", request.dataset.slug, study.pk)
    initial = {"pattern": question.search.pattern, "threshold": question.chosen_threshold}
    form = QuestionForm(request.POST or None, initial=initial)
    if form.is_valid():
        studies.change_question(question, request.user, **form.cleaned_data)
        return redirect(request.path)
    context = {
        "study": study,
        "question": question,
        "form": form,
        "frozen": study.state != Study.State.DRAFT,
    }
    return render(request, "review/question.html", context | hits_context(request, question.search))


@require_POST
@requires(DESIGN_STUDIES)
def assign_reader(request: DatasetRequest, study_id: int) -> HttpResponse:
    study = any_study(request, study_id)
    form = AssignForm(study, request.POST)
    if not form.is_valid():
        raise Refusal(
            "Choose a reader who is not in the study yet, with at most 70 years of experience."
        )
    replaces = study.assignments.filter(pk=id_in(request.POST, "replaces")).first()
    studies.assign(study, request.user, **form.cleaned_data, replaces=replaces)
    return redirect("study", request.dataset.slug, study.pk)


@require_POST
@requires(DESIGN_STUDIES)
def unassign_reader(request: DatasetRequest, study_id: int, assignment_id: int) -> HttpResponse:
    assignment = get_object_or_404(any_study(request, study_id).assignments, pk=assignment_id)
    studies.unassign(assignment, request.user)
    return redirect("study", request.dataset.slug, study_id)


@require_POST
@requires(OPEN_AND_CLOSE_STUDIES)
def open_study(request: DatasetRequest, study_id: int) -> HttpResponse:
    studies.open_study(any_study(request, study_id), request.user)
    messages.success(request, "The study is open. Its readers find it when they sign in.")
    return redirect("study", request.dataset.slug, study_id)


@require_POST
@requires(OPEN_AND_CLOSE_STUDIES)
def close_study(request: DatasetRequest, study_id: int) -> HttpResponse:
    studies.close_study(any_study(request, study_id), request.user)
    return redirect("study", request.dataset.slug, study_id)


@require_POST
@requires(DESIGN_STUDIES)
def delete_draft(request: DatasetRequest, study_id: int) -> HttpResponse:
    studies.delete_draft(any_study(request, study_id), request.user)
    return redirect("studies", request.dataset.slug)
