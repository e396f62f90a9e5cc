"""Which comparisons a study's design bears, which of them is primary, and what each shows."""

from collections.abc import Sequence

import numpy as np

from common.refusal import Refusal
from review.answer_sheets import AnswerSheet, StudyAnswers, calls_of
from review.models import Study
from review.results import Comparison, EndpointResult, QuestionResult, Standing
from review.stats.agreement import Answers
from review.stats.hypotheses import ALPHA, holm, non_inferiority, superiority
from review.stats.mrmc import analyse_mrmc
from review.stats.pilots import pilot_if_any
from review.stats.readings import DELONG, JACKKNIFE, Endpoint, Ratings, classes_of
from review.stats.standalone import compare_with_readers
from review.stats.verdicts import NO_VERDICT, overturned
from validation.scores.findings import Scale

OF_ACCURACY = (Endpoint.AUC, Endpoint.SENSITIVITY, Endpoint.SPECIFICITY)
NO_REFERENCE = "The analysis needs a reference standard."


def planned_endpoints(
    study: Study, answers: StudyAnswers, sheet: AnswerSheet
) -> list[EndpointResult]:
    """One finding's. Without a reference, only the primary is listed, to say what it lacks."""
    rows = []
    if study.compares_treatments:
        for endpoint in OF_ACCURACY:
            row = _planned_row(study, sheet, endpoint, Comparison.AID)
            rows.append(_analysed(row, sheet.by_treatment(endpoint)))
    if sheet.model is not None:
        for endpoint in OF_ACCURACY:
            row = _planned_row(study, sheet, endpoint, Comparison.MODEL)
            is_primary = row.standing == Standing.PRIMARY
            if is_primary or _can_compare(endpoint, sheet, sheet.question.score_scale):
                by_model = sheet.scores if endpoint == Endpoint.AUC else sheet.model
                rows.append(_analysed(row, sheet.paired_with(by_model, endpoint)))
    if np.isnan(sheet.truth).all():
        rows = [row for row in rows if row.standing == Standing.PRIMARY]
        for row in rows:
            row.undefined = NO_REFERENCE
    else:
        for row in rows:
            row.undefined = _lack_of_cases(row.endpoint, sheet.truth) or row.undefined
    if study.is_crossover and _is_primary_finding(study, sheet):
        rows.append(_reading_time(study, answers, sheet))
    for row in rows:
        if row.mrmc and row.standing == Standing.PRIMARY and study.endpoint_margin:
            row.non_inferiority = non_inferiority(row.mrmc, study.endpoint_margin)
    return rows


def post_hoc_endpoints(
    sheet: AnswerSheet, model: str, scores: Answers, threshold: float, scale: str
) -> list[EndpointResult]:
    if np.isnan(sheet.truth).all():
        return []
    rows = []
    for endpoint in OF_ACCURACY:
        if _can_compare(endpoint, sheet, scale):
            row = EndpointResult(
                finding=sheet.question.name,
                endpoint=endpoint,
                comparison=Comparison.MODEL,
                model=model,
                standing=Standing.EXPLORATORY,
            )
            by_model = scores if endpoint == Endpoint.AUC else calls_of(scores, threshold)
            rows.append(_analysed(row, sheet.paired_with(by_model, endpoint)))
    return rows


def agreement_standing(study: Study, sheet: AnswerSheet) -> Standing | None:
    """None in a study that was opened before protocols named a primary endpoint."""
    if not study.primary_endpoint:
        return None
    is_primary = study.primary_endpoint == Study.Endpoint.AGREEMENT
    is_primary = is_primary and _is_primary_finding(study, sheet)
    return Standing.PRIMARY if is_primary else Standing.SECONDARY


def correct_secondary(results: Sequence[QuestionResult]) -> None:
    """By Holm's method, over every secondary endpoint of every finding that has a test."""
    agreements = [
        (result, result.p)
        for result in results
        if result.standing == Standing.SECONDARY
        and result.p is not None
        and not result.verdict.startswith(NO_VERDICT)
    ]
    comparisons = [
        (row, row.mrmc.p)
        for result in results
        for row in result.endpoints or []
        if row.standing == Standing.SECONDARY and row.mrmc and row.mrmc.p is not None
    ]
    corrected = holm([p for _, p in (*agreements, *comparisons)])
    for (result, _), p in zip(agreements, corrected, strict=False):
        result.p_holm = p
        if p >= ALPHA:
            result.verdict = overturned(result.verdict)
    for (row, _), p in zip(comparisons, corrected[len(agreements) :], strict=True):
        assert row.mrmc
        row.p_holm = p
        row.verdict = superiority(row.mrmc, p)


def _is_primary_finding(study: Study, sheet: AnswerSheet) -> bool:
    return sheet.question.finding_id == study.primary_finding_id


def _can_compare(endpoint: Endpoint, sheet: AnswerSheet, scale: str) -> bool:
    """An AUC of yes-or-no answers is lower than one of ratings, however good the answers."""
    return endpoint != Endpoint.AUC or (sheet.is_rated and scale != Scale.YES_NO)


def _lack_of_cases(endpoint: Endpoint, truth: Answers) -> str:
    """Empty if the reference has enough. If not, the cause is there, and not with the readers."""
    known = truth[~np.isnan(truth)] == 1
    if all(cases.sum() >= 2 for cases in classes_of(known, endpoint)):
        return ""
    cause = (
        f"The analysis needs at least {endpoint.needs}, and the reference standard has "
        f"{known.sum():,} positive and {(~known).sum():,} negative."
    )
    if unknown := len(truth) - len(known):
        cause += f" It has no answer for the other {unknown:,}."
    return cause


def _planned_row(
    study: Study, sheet: AnswerSheet, endpoint: Endpoint, comparison: Comparison
) -> EndpointResult:
    is_named = (study.primary_endpoint, study.primary_comparison) == (endpoint, comparison)
    is_primary = is_named and _is_primary_finding(study, sheet)
    return EndpointResult(
        finding="" if endpoint == Endpoint.TIME else sheet.question.name,
        endpoint=endpoint,
        comparison=comparison,
        model=str(study.model),
        standing=Standing.PRIMARY if is_primary else Standing.SECONDARY,
    )


def _reading_time(study: Study, answers: StudyAnswers, sheet: AnswerSheet) -> EndpointResult:
    seconds = np.stack([own.T for own in answers.seconds.values()])
    ratings = Ratings(seconds, sheet.truth == 1, list(answers.seconds), sheet.readers)
    row = _analysed(_planned_row(study, sheet, Endpoint.TIME, Comparison.AID), ratings)
    if np.isnan(seconds).all():
        row.undefined = "No reading was timed."
    return row


def _analysed(row: EndpointResult, ratings: Ratings) -> EndpointResult:
    covariance = DELONG if row.endpoint == Endpoint.AUC else JACKKNIFE
    try:
        if row.comparison == Comparison.MODEL:
            row.mrmc = compare_with_readers(ratings, row.model, covariance, row.endpoint)
        else:
            row.mrmc = analyse_mrmc(ratings, covariance, row.endpoint)
    except Refusal as cause:
        row.undefined = str(cause)
        return row
    row.verdict = superiority(row.mrmc, row.mrmc.p)
    row.pilot = pilot_if_any(ratings, covariance, row.endpoint)
    return row
