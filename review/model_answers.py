"""A run's scores on a study's cases, and its thresholds, which never see a test case."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from more_itertools import chunked

from common.refusal import Refusal
from corpus.models import Exam, Image, Split
from curation.ontology.findings import Ontology
from jobs.claims import Claim
from ml.manifest import Manifest
from ml.scores import Floats
from review.grading import counted_grades
from review.models import Case, Grade, Question, Study
from review.stats.thresholds import best_threshold, weights_for_share
from training.models import Run
from training.scoring import StoredScores, score_images

ENOUGH_POSITIVES = 5
LEAST_SHARE = 0.05


class ModelAnswers(NamedTuple):
    scores: Floats  # by case
    heat: Floats | None
    threshold: float
    basis: str


def check_run(run: Run, questions: Sequence[Question], exams: Sequence[int]) -> None:
    if not run.is_finished:
        raise Refusal(f"{run} has not finished training.")
    for question in questions:
        if question.finding.key not in run.finding_keys:
            raise Refusal(f"{run} was not trained for {question.name}.")
    if not exams:
        return
    manifest = Manifest.load(run.folder.manifest)
    patients = Exam.objects.filter(pk__in=exams).values_list("patient__pseudonym", flat=True)
    for batch in chunked(patients, 2000):
        own = run.dataset.exams.filter(patient__pseudonym__in=batch).values_list("pk", flat=True)
        if np.isin(list(own), manifest.exam_ids[manifest.labelled("train")]).any():
            raise Refusal(
                f"{run} trained on patients of this evaluation set, so it cannot be tested on it."
            )


def model_answers(
    claim: Claim,
    study: Study,
    run: Run,
    cases: Sequence[Case],
    shares: dict[Question, float],
    heat: bool,
) -> dict[Question, ModelAnswers]:
    """`shares` gives each question's share of positives in the evaluation set."""
    check_run(run, list(shares), [case.exam_id for case in cases])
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
            basis = "set by hand before opening"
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
