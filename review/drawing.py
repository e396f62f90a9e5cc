"""The job that draws a draft's cases and fixes what the report and the model say of them."""

from common.refusal import Refusal
from corpus.images import cache_for_viewer, first_images
from corpus.models import Image, Report
from curation.labels.searches import exams_with
from jobs.claims import Claim
from jobs.registry import Publish
from jobs.results import JobResult
from review.counts import CaseFlow
from review.model_answers import model_answers
from review.models import Case, Opinion, Study
from review.sampling import Candidate, draw_pools
from training.heat_maps import shown_heat


def draw_cases(claim: Claim, study_id: int) -> Publish:
    unchanged = Study.objects.filter(pk=study_id, job=claim.job, state=Study.State.DRAFT)
    study = unchanged.first()
    if study is None:
        raise Refusal("The study has changed since this draw was asked for.")
    claim.progress("Drawing cases")
    in_split = study.dataset.exams.filter(patient__split=study.split)
    with_frontal = in_split.filter(images__view=Image.View.FRONTAL).distinct()
    candidates = [Candidate(*row) for row in with_frontal.values_list("pk", "patient", "source_id")]
    hits = {question: exams_with(question.search.hits.all()) for question in study.questions.all()}
    pools = draw_pools(study, candidates, list(hits.values()))

    images = first_images(in_split.filter(pk__in=pools))
    # In the order of the exams, so that a case's number says nothing about its pool.
    cases = [
        Case(study=study, exam_id=exam, pool=pools[exam], **images[exam]) for exam in sorted(pools)
    ]
    reports = Report.objects.filter(exam__in=pools, is_current=True)
    reported = set(reports.values_list("exam", flat=True))
    counted = {case.exam_id for case in cases if case.pool != Case.Pool.PRACTICE}
    shares = {question: len(found & counted) / len(counted) for question, found in hits.items()}
    by_model = {}
    if study.run:
        by_model = model_answers(claim, study, study.run, cases, shares, study.is_aided)

    opinions = []
    for question, found in hits.items():
        model = by_model.get(question)
        question.threshold = model.threshold if model else None
        question.threshold_basis = model.basis if model else ""
        for row, case in enumerate(cases):
            opinion = Opinion(case=case, question=question)
            opinion.report = case.exam_id in found if case.exam_id in reported else None
            if model:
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
        in_split=in_split.count(),
        with_frontal=len(candidates),
        found=len(set().union(*hits.values()) & {candidate.exam for candidate in candidates}),
    )

    def publish() -> JobResult:
        if not unchanged.update(flow=flow.model_dump()):
            raise Refusal("The study changed while its cases were being drawn.")
        study.cases.all().delete()
        Case.objects.bulk_create(cases)
        Opinion.objects.bulk_create(opinions)
        study.questions.bulk_update(hits, ["threshold", "threshold_basis"])
        return JobResult()

    return publish
