"""The job that turns a closed study's grades into its results."""

import platform
from importlib import metadata

import numpy as np
from django.conf import settings

from common.refusal import Refusal
from jobs.claims import Claim
from jobs.registry import Publish
from jobs.results import JobResult
from ml.roc import auc, auc_interval
from review.answer_sheets import AnswerSheet, StudyAnswers, answers_of, calls_of
from review.endpoint_results import (
    NO_REFERENCE,
    agreement_standing,
    correct_secondary,
    planned_endpoints,
    post_hoc_endpoints,
)
from review.model_answers import ModelAnswers, model_answers
from review.models import Assignment, Study
from review.results import (
    AIDED,
    THE_MODEL,
    UNAIDED,
    Aid,
    Comparison,
    PostHocRun,
    QuestionResult,
    Repeats,
)
from review.statements import what_flatters_the_model
from review.stats.accuracy import Accuracy, accuracy_of, aid_changes, mean_roc, roc_points
from review.stats.agreement import (
    agreement_row,
    compare_answers,
    counted_cases,
    describe_finding,
)
from review.stats.readings import Endpoint
from training.models import Run
from validation.scores.models import Model


class AnalysedStudy(JobResult):
    versions: dict[str, str] = {"Readroom": "0.1.0"}  # for results that 0.1.0 stored


def analyse_study(claim: Claim, study_id: int) -> Publish:
    study = Study.objects.get(pk=study_id)
    claim.progress("Comparing answers")
    answers = answers_of(study)
    if not answers.cases:
        Study.objects.filter(pk=study_id).update(results=[])
        raise Refusal("Every patient of this study has been removed.")
    results = []
    for done, sheet in enumerate(answers.sheets):
        claim.progress("Comparing answers", done / len(answers.sheets))
        results.append(_describe(study, answers, sheet))
    correct_secondary(results)

    shares = {sheet.question: float(np.mean(sheet.report == 1)) for sheet in answers.sheets}
    for model in post_hoc_models(study):
        by_model = model_answers(claim, study, model, answers.cases, shares, heat=False)
        for result, sheet in zip(results, answers.sheets, strict=True):
            _add_post_hoc(result, sheet, str(model), by_model[sheet.question], study.seed)

    def publish() -> AnalysedStudy:
        stored = [result.model_dump(mode="json") for result in results]
        Study.objects.filter(pk=study_id, job=claim.job).update(results=stored)
        versions = {
            "Readroom": settings.READROOM_VERSION,
            "Python": platform.python_version(),
            "NumPy": metadata.version("numpy"),
            "SciPy": metadata.version("scipy"),
        }
        return AnalysedStudy(versions=versions)

    return publish


def post_hoc_models(study: Study) -> list[Run | Model]:
    return [*study.post_hoc_runs.order_by("pk"), *study.post_hoc_models.order_by("pk")]


def _name_in_tables(reader: Assignment) -> str:
    return f"{reader.user} (not blind)" if reader.knew_pools else str(reader.user)


def _describe(study: Study, answers: StudyAnswers, sheet: AnswerSheet) -> QuestionResult:
    question, baseline = sheet.question, sheet.answers[sheet.baseline]
    names = [_name_in_tables(reader) for reader in answers.readers]
    agreement = describe_finding(
        question.name, names, baseline, sheet.model, sheet.report, study.seed, study.margin
    )
    if study.groups > 1:  # Nobody was asked for another group's cases.
        agreement.unanswered -= int((~answers.assigned).sum())
        agreement.pairs = [pair for pair in agreement.pairs if pair.cases]
    positive = int((sheet.report[counted_cases(baseline, sheet.model)] == 1).sum())
    result = QuestionResult(
        positive=positive,
        other=agreement.cases - positive,
        cannot_assess=sheet.cannot_assess,
        missing=agreement.unanswered - sheet.cannot_assess,
        threshold=question.threshold,
        threshold_basis=question.threshold_basis,
        repeats=_repeats(sheet, names),
        post_hoc=[],
        seconds=answers.mean_seconds,
        standing=agreement_standing(study, sheet),
        endpoints=planned_endpoints(study, answers, sheet),
        **dict(agreement),
    )
    result.warnings += what_flatters_the_model(study)
    if study.reference:
        _add_accuracy(result, sheet, names)
    if study.compares_treatments:
        result.aid = _effect_of_aid(result, sheet, names)
    return result


def _repeats(sheet: AnswerSheet, names: list[str]) -> list[Repeats]:
    rows = []
    baseline = sheet.answers[sheet.baseline]
    for name, first, again in zip(names, baseline.T, sheet.repeated.T, strict=True):
        shared = compare_answers(first, again)
        if shared.cases:
            rows.append(Repeats(reader=name, **dict(shared)))
    return rows


def _add_accuracy(result: QuestionResult, sheet: AnswerSheet, names: list[str]) -> None:
    def of_readers(treatment: str) -> list[Accuracy]:
        own = zip(names, sheet.answers[treatment].T, strict=True)
        return [accuracy_of(name, answers, sheet.truth) for name, answers in own]

    result.accuracy = of_readers(sheet.baseline)
    if len(sheet.answers) > 1:
        result.aided_accuracy = of_readers(AIDED)
    if sheet.is_rated:
        curves = {name: mean_roc(own, sheet.truth) for name, own in sheet.ratings.items()}
        result.readers_roc = {name: curve for name, curve in curves.items() if curve}
    if sheet.model is None:
        return
    result.accuracy.append(accuracy_of(THE_MODEL, sheet.model, sheet.truth))
    known = ~np.isnan(sheet.truth) & ~np.isnan(sheet.scores)
    result.auc = auc(sheet.scores[known], sheet.truth[known] == 1)
    if result.auc is not None:
        result.auc_interval = auc_interval(sheet.scores[known], sheet.truth[known] == 1)
        result.roc = roc_points(sheet.scores[known], sheet.truth[known])


def _effect_of_aid(result: QuestionResult, sheet: AnswerSheet, names: list[str]) -> Aid:
    """Its test is the AUC endpoint's again, where programs written for 0.1.0 look for it."""
    aid = Aid(**dict(aid_changes(sheet.answers[UNAIDED], sheet.answers[AIDED], sheet.truth)))
    aid.undefined = NO_REFERENCE
    for row in result.endpoints or []:
        if (row.endpoint, row.comparison) == (Endpoint.AUC, Comparison.AID):
            aid.mrmc = row.mrmc and row.mrmc.model_copy(update={"readers": names})
            aid.undefined = row.undefined or None
    return aid


def _add_post_hoc(
    result: QuestionResult, sheet: AnswerSheet, name: str, model: ModelAnswers, seed: int
) -> None:
    calls = calls_of(model.scores, model.threshold)
    agreement = agreement_row(sheet.answers[sheet.baseline], calls, sheet.report, seed)
    result.post_hoc.append(
        PostHocRun(
            run=name, threshold=model.threshold, threshold_basis=model.basis, **dict(agreement)
        )
    )
    added = post_hoc_endpoints(sheet, name, model.scores, model.threshold, model.scale)
    result.endpoints = [*(result.endpoints or []), *added]
