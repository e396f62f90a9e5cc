"""The job that draws a draft's cases and fixes what the report and the model say of them."""

import math

import numpy as np

from common.bulk import Among
from common.refusal import Refusal
from corpus.exam_facts import in_batches
from corpus.images import cache_for_viewer, first_images
from corpus.models import Exam, Image, Report
from curation.cohorts.members import exam_ids
from curation.labels.searches import exams_with
from jobs.claims import Claim
from jobs.registry import Publish
from jobs.results import JobResult
from review.balancing import group_cases
from review.counts import CaseFlow
from review.earlier_use import earlier_tests
from review.model_answers import model_answers
from review.models import Case, Opinion, Study
from review.sampling import Candidate, draw_pools, source_of
from review.strata import strata_of
from training.heat_maps import shown_heat
from validation.scores.findings import Scale
from validation.scores.reading import own_exams


def draw_cases(claim: Claim, study_id: int) -> Publish:
    unchanged = Study.objects.filter(pk=study_id, job=claim.job, state=Study.State.DRAFT)
    study = unchanged.first()
    if study is None:
        raise Refusal("The study has changed since this draw was asked for.")
    claim.progress("Drawing cases")
    eligible, with_frontal = _candidates(study)
    in_table = _in_models_table(study, with_frontal)
    candidates = with_frontal if in_table is None else in_table
    hits = {question: exams_with(question.search.hits.all()) for question in study.questions.all()}
    pools = draw_pools(study, candidates, list(hits.values()))

    images = first_images(Exam.objects.filter(pk__in=pools))
    # In the order of the exams, so that a case's number says nothing about its pool.
    strata = {each.exam: each.stratum for each in candidates if each.exam in pools}
    cases = [
        Case(study=study, exam_id=exam, pool=pools[exam], stratum=strata[exam], **images[exam])
        for exam in sorted(pools)
    ]
    reports = Report.objects.filter(exam__in=pools, is_current=True)
    reported = set(reports.values_list("exam", flat=True))
    counted = {case.exam_id for case in cases if case.pool != Case.Pool.PRACTICE}
    if len(counted) < study.groups:
        raise Refusal(f"Only {len(counted)} cases could be drawn, for {study.groups} groups.")
    positive_for = {exam: [exam in found for found in hits.values()] for exam in counted}
    group_cases(study, [case for case in cases if case.exam_id in counted], positive_for)
    shares = {question: len(found & counted) / len(counted) for question, found in hits.items()}
    by_model = {}
    if study.model:
        by_model = model_answers(claim, study, study.model, cases, shares, study.is_aided)

    opinions = []
    for question, found in hits.items():
        model = by_model.get(question)
        question.threshold = model.threshold if model else None
        question.threshold_basis = model.basis if model else ""
        question.score_scale = model.scale if model else Scale.PROBABILITY
        for row, case in enumerate(cases):
            opinion = Opinion(case=case, question=question)
            opinion.report = case.exam_id in found if case.exam_id in reported else None
            if model and not math.isnan(model.scores[row]):
                opinion.score = float(model.scores[row])
                if model.heat is not None:
                    strength = min(1, opinion.score / max(model.threshold, 1e-9))
                    opinion.heat = shown_heat(model.heat[row], strength)
            opinions.append(opinion)
    for number, own in enumerate(images.values()):
        claim.progress("Preparing images", number / len(images))
        for image in own.values():
            cache_for_viewer(image)
    flow = CaseFlow(
        in_split=eligible,
        with_frontal=len(with_frontal),
        in_table=None if in_table is None else len(in_table),
        found=len(set().union(*hits.values()) & {candidate.exam for candidate in candidates}),
        tested_before=earlier_tests(study, counted),
    )

    def publish() -> JobResult:
        if not unchanged.update(flow=flow.model_dump()):
            raise Refusal("The study changed while its cases were being drawn.")
        study.cases.all().delete()
        Case.objects.bulk_create(cases)
        Opinion.objects.bulk_create(opinions)
        study.questions.bulk_update(hits, ["threshold", "threshold_basis", "score_scale"])
        return JobResult()

    return publish


def _candidates(study: Study) -> tuple[int, list[Candidate]]:
    """How many exams its split or cohort has, and those of them that have a frontal image."""
    exams = study.dataset.exams
    if study.cohort:
        parts = [exams.filter(Among("pk", batch)) for batch in in_batches(exam_ids(study.cohort))]
    else:
        parts = [exams.filter(patient__split=study.split)]
    rows = sorted(
        row
        for part in parts
        for row in part.filter(images__view=Image.View.FRONTAL)
        .distinct()
        .values_list("pk", "patient", "source_id")
    )
    strata = strata_of(study, np.array([row[0] for row in rows], np.int64))
    candidates = [Candidate(*row, stratum) for row, stratum in zip(rows, strata, strict=True)]
    return sum(part.count() for part in parts), candidates


def _in_models_table(study: Study, candidates: list[Candidate]) -> list[Candidate] | None:
    """Also those that an outside model failed on, since leaving them out would flatter it."""
    if study.outside_model is None or study.listed:
        return None
    listed = set(own_exams(study.outside_model).tolist())
    kept = [candidate for candidate in candidates if candidate.exam in listed]
    if not kept:
        raise Refusal(
            f"The table of {study.outside_model} lists no exam of {source_of(study)} that has a "
            "frontal image. Choose another cohort or split, or another model."
        )
    return kept
