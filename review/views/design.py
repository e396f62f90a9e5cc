"""The admin's forms for a draft: its design, and each question's search."""

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from accounts.access import DatasetRequest, requires
from common.forms import id_in, refusals_as_errors
from common.refusal import Refusal
from curation.labels.search_views import hits_context, save_checked_hits
from review import questions, studies
from review.blinding import disclose
from review.designs import design_version
from review.models import Study
from review.permissions import DESIGN_STUDIES
from review.study_forms import QuestionForm, StudyForm, model_choice
from review.views.study_routes import takes_study

# What a link to the form may fill in, as those of a plan, a cohort and a run do.
SUGGESTIBLE = (
    "run",
    "cohort",
    "design",
    "groups",
    "positives",
    "randoms",
    "primary_endpoint",
    "primary_comparison",
    "endpoint_margin",
    "margin",
    "sizing",
)


@requires(DESIGN_STUDIES)
def new_study(request: DatasetRequest) -> HttpResponse:
    study = Study(dataset=request.dataset)
    suggested = {name: request.GET[name] for name in SUGGESTIBLE if name in request.GET}
    if model := request.dataset.models.filter(pk=id_in(request.GET, "model")).first():
        suggested["run"] = model_choice(model)
    form = StudyForm(
        study, request.POST or None, request.FILES or None, request.is_blinded, suggested
    )
    if form.is_valid():
        findings = list(form.cleaned_data["findings"])
        with refusals_as_errors(form):
            draft = studies.create_draft(study, request.user, findings, "seed" in form.changed_data)
            if draft is not study:
                messages.info(
                    request, "You have this draft already. For a second one, change the title."
                )
            return redirect("study", request.dataset.slug, draft.pk)
    return render(request, "review/study_form.html", {"form": form, "study": study})


@requires(DESIGN_STUDIES)
@takes_study
def edit_study(request: DatasetRequest, study: Study) -> HttpResponse:
    if study.state != Study.State.DRAFT:
        messages.error(request, f"This study is {study.state}, so its design cannot be changed.")
        return redirect("study", request.dataset.slug, study.pk)
    disclose(request.user, study)
    version = design_version(study)
    seen = request.POST.get("seen", version)
    # The form writes what was typed into its instance, so it gets a copy.
    changed = Study.objects.get(pk=study.pk)
    form = StudyForm(changed, request.POST or None, request.FILES or None, request.is_blinded)
    stored_values: list[tuple[str, str]] = []
    if form.is_valid():
        with refusals_as_errors(form):
            studies.save_draft(changed, request.user, list(form.cleaned_data["findings"]), seen)
            return redirect("study", request.dataset.slug, study.pk)
        if seen != version:
            stored_values = form.differences_from(study)
        seen = version
    context = {
        "form": form,
        "study": study,
        "editing": True,
        "seen": seen,
        "stored_values": stored_values,
    }
    return render(request, "review/study_form.html", context)


@requires(DESIGN_STUDIES)
@takes_study
def question_page(request: DatasetRequest, study: Study, question_id: int) -> HttpResponse:
    question = disclose(request.user, study).questions.filter(pk=question_id).first()
    if request.method == "POST":
        studies.require_state(study, Study.State.DRAFT)
        if question is None:
            raise Refusal(questions.DROPPED)
    if question is None:
        raise Http404
    if "checked" in request.POST:
        with transaction.atomic():
            studies.draw_again(study, request.user)
            following = save_checked_hits(request, question.search)
        return following or redirect("study", request.dataset.slug, study.pk)

    version = questions.question_version(question)
    seen = request.POST.get("seen", version)
    initial = {"pattern": question.search.pattern, "threshold": question.chosen_threshold}
    form = QuestionForm(request.POST or None, initial=initial)
    was_stale = False
    if form.is_valid():
        with refusals_as_errors(form):
            questions.change_question(question, request.user, seen=seen, **form.cleaned_data)
            return redirect(request.path)
        was_stale = seen != version
        seen = version
    context = {
        "study": study,
        "question": question,
        "form": form,
        "seen": seen,
        "was_stale": was_stale,
        "frozen": study.state != Study.State.DRAFT,
        **hits_context(request, question.search),
    }
    return render(request, "review/question.html", context)
