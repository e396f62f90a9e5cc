"""The job that turns a closed study's grades into its tables."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile

from accounts.models import Dataset, User
from common.refusal import Refusal
from common.uploads import keep_uploads, stored_path
from jobs.claims import Claim
from jobs.dispatch import create_job, send
from jobs.models import Job
from jobs.registry import Publish
from ml.roc import auc, auc_interval
from review.grading import counted_grades
from review.model_answers import model_answers
from review.models import Assignment, Case, Grade, Question, Study
from review.stats.accuracy import accuracy_row, aid_changes, roc_points
from review.stats.agreement import Answers, agreement_row, describe_finding, pair_row
from review.stats.grade_files import MAX_TABLE_BYTES, agreement_of_file, mrmc_of_file
from review.stats.mrmc import analyse_mrmc

ANALYSE_FILE = "analyse-file"
NUMBERS: dict[str, float] = {Grade.Answer.PRESENT: 1, Grade.Answer.ABSENT: 0}


class Sheet:
    """One question's grades and opinions as arrays, with a row per case and a column per reader."""

    def __init__(
        self,
        question: Question,
        cases: Sequence[Case],
        readers: Sequence[Assignment],
        grades: Sequence[Grade],
        repeats: Sequence[Grade],
    ) -> None:
        rows = {case.pk: row for row, case in enumerate(cases)}
        columns = {reader.pk: column for column, reader in enumerate(readers)}

        def matrix(among: Sequence[Grade], aided: bool, value: Callable[[Grade], Any]) -> Answers:
            filled = np.full((len(rows), len(columns)), np.nan)
            for grade in among:
                if grade.question_id == question.pk and grade.aided == aided:
                    filled[rows[grade.case_id], columns[grade.assignment_id]] = value(grade)
            return filled

        def answer(grade: Grade) -> float:
            return NUMBERS.get(grade.answer, np.nan)

        self.names = [f"{reader.user}{' (not blind)' * reader.knew_pools}" for reader in readers]
        self.unaided, self.aided = matrix(grades, False, answer), matrix(grades, True, answer)
        self.repeated = matrix(repeats, False, answer)
        self.ratings = np.stack(
            [matrix(grades, aided, lambda g: g.rating or np.nan) for aided in (True, False)]
        )
        self.cannot_assess = int(
            np.nansum(matrix(grades, False, lambda g: g.answer not in NUMBERS))
        )
        opinions = question.opinions.filter(case__in=cases).values_list(
            "report", "score", "reference"
        )
        self.report, self.scores, self.truth = np.array(list(opinions), float).T
        self.model = (
            None
            if question.threshold is None
            else (self.scores >= question.threshold).astype(float)
        )


def analyse_study(claim: Claim, study_id: int) -> Publish:
    study = Study.objects.get(pk=study_id)
    claim.progress("Comparing answers")
    cases = list(study.cases.exclude(pool=Case.Pool.PRACTICE).select_related("frontal", "lateral"))
    if not cases:
        Study.objects.filter(pk=study_id).update(results=[])
        raise Refusal("Every patient of this study has been removed.")
    readers = list(study.assignments.select_related("user"))
    grades, repeats = counted_grades(study), counted_grades(study, repeats=True)
    sheets = {q: Sheet(q, cases, readers, grades, repeats) for q in study.questions.all()}
    results = {
        question: _describe(study, question, sheet, readers) for question, sheet in sheets.items()
    }

    shares = {question: float(np.mean(sheet.report == 1)) for question, sheet in sheets.items()}
    for run in study.post_hoc_runs.order_by("pk"):
        for question, opinion in model_answers(
            claim, study, run, cases, shares, heat=False
        ).items():
            calls = (opinion.scores >= opinion.threshold).astype(float)
            row = agreement_row(sheets[question].unaided, calls, seed=study.seed)
            described = {
                "run": str(run),
                "threshold": opinion.threshold,
                "threshold_basis": opinion.basis,
            }
            results[question]["post_hoc"].append(row | described)

    def publish() -> dict[str, Any]:
        Study.objects.filter(pk=study_id, job=claim.job).update(results=list(results.values()))
        return {}

    return publish


def _describe(
    study: Study, question: Question, sheet: Sheet, readers: Sequence[Assignment]
) -> dict[str, Any]:
    row = describe_finding(
        sheet.names, sheet.unaided, sheet.model, sheet.report, study.seed, study.margin
    )
    repeats = (
        pair_row(first, again)
        for first, again in zip(sheet.unaided.T, sheet.repeated.T, strict=True)
    )
    row |= {
        "finding": question.name,
        "positive": int((sheet.report == 1).sum()),
        "other": int((sheet.report != 1).sum()),
        "cannot_assess": sheet.cannot_assess,
        "missing": row["unanswered"] - sheet.cannot_assess,
        "threshold": question.threshold,
        "threshold_basis": question.threshold_basis,
        "repeats": [
            {"reader": n, **r} for n, r in zip(sheet.names, repeats, strict=True) if r["cases"]
        ],
        "post_hoc": [],
    }
    if study.reference:
        row |= _against_reference(sheet)
    if study.is_aided:
        row["aid"] = aid_changes(sheet.unaided, sheet.aided, sheet.truth) | _mrmc(sheet, readers)
    return row


def _against_reference(sheet: Sheet) -> dict[str, Any]:
    answers = dict(zip(sheet.names, sheet.unaided.T, strict=True))
    if sheet.model is not None:
        answers["the model"] = sheet.model
    result: dict[str, Any] = {
        "accuracy": [
            {"reader": name, **accuracy_row(own, sheet.truth)} for name, own in answers.items()
        ]
    }
    known = ~np.isnan(sheet.truth) & ~np.isnan(sheet.scores)
    scores, truth = sheet.scores[known], sheet.truth[known]
    if (area := auc(scores, truth == 1)) is not None:
        result |= {
            "auc": area,
            "auc_interval": auc_interval(scores, truth == 1),
            "roc": roc_points(scores, truth),
        }
    return result


def _mrmc(sheet: Sheet, readers: Sequence[Assignment]) -> dict[str, Any]:
    """Aided minus unaided, for the readers who stayed, on the cases that they all rated twice."""
    ratings = sheet.ratings[:, :, [reader.replaced_at is None for reader in readers]]
    complete = ~np.isnan(ratings).any(axis=(0, 2)) & ~np.isnan(sheet.truth)
    if np.isnan(sheet.truth).all():
        return {"undefined": "The analysis needs a reference standard."}
    try:
        result = analyse_mrmc(ratings[:, complete].transpose(0, 2, 1), sheet.truth[complete] == 1)
    except Refusal as cause:
        return {"undefined": str(cause)}
    return {
        "mrmc": result
        | {"treatments": ["aided", "unaided"], "cases_left_out": int((~complete).sum())}
    }


def request_file_analysis(dataset: Dataset, by: User, file: UploadedFile, **options: Any) -> Job:
    if (file.size or 0) > MAX_TABLE_BYTES:
        raise Refusal(f"The file is over {MAX_TABLE_BYTES // 2**20} MiB, the limit.")
    path = stored_path(keep_uploads([file]))
    return send(create_job(ANALYSE_FILE, dataset, by, path=path, **options))


def analyse_file(claim: Claim, path: str, analysis: str, model: str, report: str) -> Publish:
    """Grades collected elsewhere. `analysis` is "agreement", or the covariance for MRMC."""
    file = settings.READROOM_HOME / path
    result: dict[str, Any]
    if analysis == "agreement":
        rows = agreement_of_file(file, model, report)
        result = {"agreement": [{"finding": finding, **row} for finding, row in rows.items()]}
    else:
        result = {"mrmc": mrmc_of_file(file, analysis)}
    return lambda: {"name": file.name, **result}
