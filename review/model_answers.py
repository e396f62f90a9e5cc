"""A model's scores on a study's cases, and its thresholds, which never see a test case."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from common.refusal import Refusal
from corpus.models import Image, Split
from curation.ontology.findings import Ontology
from jobs.claims import Claim
from ml.scores import Floats
from review.grading import counted_grades
from review.models import Case, Grade, Question, Study
from review.stats.thresholds import best_threshold, weights_for_share
from training.models import Run
from training.scoring import StoredScores, score_images
from validation.scores.findings import ModelFinding, Scale
from validation.scores.lookup import model_of_run
from validation.scores.models import Model
from validation.scores.reading import finding_for, patients_trained_on, stored_scores

ENOUGH_POSITIVES = 5
LEAST_SHARE = 0.05
BY_HAND = "set by hand before opening"


class ModelAnswers(NamedTuple):
    scores: Floats  # by case; NaN where an outside model gave none
    heat: Floats | None
    threshold: float
    basis: str
    scale: Scale = Scale.PROBABILITY


def check_model(model: Run | Model, questions: Sequence[Question], exams: Sequence[int]) -> None:
    """`model` is a run or an outside model, here and below."""
    if isinstance(model, Run):
        check_run(model, questions, exams)
        return
    for question in questions:
        outside_finding(model, question)


def check_run(run: Run, questions: Sequence[Question], exams: Sequence[int]) -> None:
    model = model_of_run(run)
    for question in questions:
        if question.finding.key not in run.finding_keys:
            raise Refusal(f"{run} was not trained for {question.name}.")
    if exams and patients_trained_on(model, exams):
        raise Refusal(
            f"{run} trained on patients of this evaluation set, so it cannot be tested on it. "
            "Draw the cases from the test split, or from a cohort within it."
        )


def _stated_threshold(study: Study, model: Model, question: Question) -> tuple[float, str]:
    """An outside model's, and where it came from."""
    finding = outside_finding(model, question)
    if question.chosen_threshold is not None and model == study.outside_model:
        return question.chosen_threshold, BY_HAND
    if finding.scale == Scale.YES_NO:
        return 0.5, "none is needed, since the model answers yes or no"
    if finding.threshold is not None:
        return finding.threshold, finding.threshold_basis[:200] or "stated with the model"
    if finding.scale == Scale.PROBABILITY:
        return 0.5, "0.5 by default, since none was stated with the model"
    raise Refusal(
        f"{model} has no threshold for {question.name}, and its scores are not probabilities. "
        "State one on the model's page or, in a draft, on the page of that question."
    )


def model_answers(
    claim: Claim,
    study: Study,
    model: Run | Model,
    cases: Sequence[Case],
    shares: dict[Question, float],
    heat: bool,
) -> dict[Question, ModelAnswers]:
    """`shares` gives each question's share of positives in the evaluation set."""
    exams = [case.exam_id for case in cases]
    check_model(model, list(shares), exams)
    if isinstance(model, Run):
        return _answers_of_run(claim, study, model, cases, shares, heat)
    return outside_answers(study, model, list(shares), exams)


def outside_answers(
    study: Study, model: Model, questions: Sequence[Question], exams: Sequence[int]
) -> dict[Question, ModelAnswers]:
    table = stored_scores(model)
    answers = {}
    for question in questions:
        finding = outside_finding(model, question)
        scores = table.column(finding.key, exams)
        if np.isnan(scores).all():
            raise Refusal(f"{model} has no score for {question.name} on any of the study's cases.")
        threshold, basis = _stated_threshold(study, model, question)
        answers[question] = ModelAnswers(scores, None, threshold, basis, finding.scale)
    return answers


def outside_finding(model: Model, question: Question) -> ModelFinding:
    finding = finding_for(model, question.finding.key, Ontology(model.dataset))
    if finding is None:
        raise Refusal(f"{model} gives no score for {question.name}.")
    return finding


def _answers_of_run(
    claim: Claim,
    study: Study,
    run: Run,
    cases: Sequence[Case],
    shares: dict[Question, float],
    heat: bool,
) -> dict[Question, ModelAnswers]:
    graded = {question: _graded_validation_cases(study, question) for question in shares}
    extra = list(dict.fromkeys(case for each in graded.values() for case in each))
    predictions = score_images(
        run, [_images(case) for case in (*cases, *extra)], claim.progress, heat
    )
    stored = StoredScores(run)
    answers = {}
    for question, share in shares.items():
        column = run.finding_keys.index(question.finding.key)
        scores = predictions.probabilities[:, column]
        if question.chosen_threshold is not None and run == study.run:
            threshold = question.chosen_threshold
            basis = BY_HAND
        elif any(graded[question].values()):
            rows = [len(cases) + extra.index(case) for case in graded[question]]
            present = np.array(list(graded[question].values()))
            threshold = best_threshold(scores[rows], present, np.ones(len(rows)))
            basis = (
                f"readers' grades on {len(rows)} validation cases{_too_few((present > 0.5).sum())}"
            )
        else:
            threshold, basis = _threshold_from_labels(stored, column, share)
        maps = None if predictions.heat is None else predictions.heat[: len(cases), column]
        answers[question] = ModelAnswers(scores[: len(cases)], maps, threshold, basis)
    return answers


def _images(case: Case) -> dict[str, Image]:
    return {image.view: image for image in (case.frontal, case.lateral) if image}


def _graded_validation_cases(study: Study, question: Question) -> dict[Case, float]:
    """The share of readers who called each present, in closed studies on the validation split."""
    earlier = Question.objects.filter(
        study__dataset=study.dataset,
        study__split=Split.VALIDATION,
        study__state=Study.State.CLOSED,
        finding__key__in=Ontology(study.dataset).keys_behind(question.finding.key),
    ).exclude(study=study)
    answers = defaultdict(list)
    for asked in earlier:
        for grade in counted_grades(asked.study):
            if (
                grade.question_id == asked.pk
                and not grade.aided
                and grade.answer != Grade.Answer.CANNOT_ASSESS
            ):
                answers[grade.case].append(grade.answer == Grade.Answer.PRESENT)
    return {case: float(np.mean(each)) for case, each in answers.items()}


def _threshold_from_labels(stored: StoredScores, column: int, share: float) -> tuple[float, str]:
    rows = (stored.splits == Split.VALIDATION) & (stored.labels[:, column] >= 0)
    positive = stored.labels[rows, column] == 1
    if positive.all() or not positive.any():
        return 0.5, "0.5 by default: too few validation labels, with no positive or no negative"
    share = min(max(share, LEAST_SHARE), 1 - LEAST_SHARE)
    weights = weights_for_share(positive, share)
    threshold = best_threshold(stored.probabilities[rows, column], positive.astype(float), weights)
    basis = f"{rows.sum()} validation labels, weighted to {share:.0%} positives"
    return threshold, basis + _too_few(positive.sum())


def _too_few(positives: int) -> str:
    if positives >= ENOUGH_POSITIVES:
        return ""
    return f"; too few to rely on, with {positives} positive"
