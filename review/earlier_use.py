"""Whether a study's cases are fresh: to its readers, and as a test of models."""

from collections.abc import Collection

import numpy as np
from django.db.models import Count, Q, QuerySet
from numpy.typing import NDArray

from accounts.models import AuditEvent, User
from common.bulk import Among
from curation.checks.models import ReportReading
from jobs.models import Job
from review.models import Grade, Study
from validation.scores.run_scores import test_exams


def exams_seen_by(user: User, study: Study) -> set[int]:
    """Of its counted cases: those that they graded elsewhere, or whose page or report they saw."""
    exams = set(study.counted_cases.values_list("exam", flat=True))
    grades = Grade.objects.filter(Among("case__exam", exams), assignment__user=user)
    readings = ReportReading.objects.filter(Among("sampled__report__exam", exams), user=user)
    views = AuditEvent.objects.filter(user=user, dataset=study.dataset, action="exam viewed")
    return exams & {
        *grades.exclude(case__study=study).values_list("case__exam", flat=True),
        *readings.values_list("sampled__report__exam", flat=True),
        *views.values_list("details__exam", flat=True),
    }


def earlier_studies(study: Study) -> dict[Study, int]:
    """Those that tested a model on some of its counted cases, with the number of these."""
    with_model = Q(run__isnull=False) | Q(outside_model__isnull=False)
    with_model |= Q(post_hoc_runs__isnull=False) | Q(post_hoc_models__isnull=False)
    opened = study.dataset.studies.exclude(state=Study.State.DRAFT).exclude(pk=study.pk)
    return _sharing_cases(study, opened.filter(with_model))


def open_studies_of(user: User, study: Study) -> dict[Study, int]:
    """The others in which they take part now and that have some of its cases, with how many."""
    others = study.dataset.studies.filter(state=Study.State.OPEN).exclude(pk=study.pk)
    return _sharing_cases(
        study, others.filter(assignments__user=user, assignments__replaced_at=None)
    )


def earlier_tests(study: Study, exams: Collection[int]) -> list[str]:
    """In sentences. It reads files, so it is for the job that draws the cases."""
    wanted = np.fromiter(exams, np.int64)
    others = study.dataset.runs.filter(job__state=Job.State.DONE).exclude(studies=study)
    tested = {str(run): np.isin(wanted, test_exams(run)) for run in others.order_by("pk")}
    by_runs = _sentence("the test results of", tested)
    validations = study.dataset.validations.filter(job__state=Job.State.DONE)
    validated: dict[str, NDArray[np.bool_]] = {}
    for each in validations.select_related("model", "other_model").order_by("pk"):
        with np.load(each.file) as file:
            used = np.isin(wanted, file["exam_ids"])
        for model in (each.model, each.other_model):
            if model and (model.run or model) != study.model:
                validated[str(model)] = validated.get(str(model), False) | used
    return [*by_runs, *_sentence("validations of", validated)]


def _sharing_cases(study: Study, others: QuerySet[Study]) -> dict[Study, int]:
    sharing = Study.objects.filter(
        pk__in=others, cases__exam__in=study.counted_cases.values("exam")
    )
    return {each: each.shared for each in sharing.annotate(shared=Count("cases")).order_by("pk")}


def _sentence(where: str, used_by: dict[str, NDArray[np.bool_]]) -> list[str]:
    names = [name for name, used in used_by.items() if used.any()]
    if not names:
        return []
    count = np.any(list(used_by.values()), axis=0).sum()
    return [f"{count} of the cases were in {where} {', '.join(names)}."]
