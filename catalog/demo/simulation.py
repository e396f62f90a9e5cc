"""Studies that simulated people read and close."""

import random
import uuid
from collections.abc import Iterable, Iterator

from django.db import transaction

from accounts.models import Dataset, Role
from catalog.demo.outside_model import CHOICES
from catalog.demo.people import PANEL, READERS, rating_by, simulated_member
from jobs.claims import Claim, ready_jobs
from jobs.dispatch import create_job
from jobs.registry import Publish
from jobs.results import JobResult
from jobs.terminal import run_here
from review import grading, studies
from review.models import Assignment, Grade, Opinion, Study
from review.sittings import answers_twice

DRAFT = "demo-draft-study"
READ = "demo-simulate-readers"
ASKED = ("cardiomegaly", "pleural-effusion", "consolidation")
AIDED_TITLE = "Does the model help?"


def add_aided_study(dataset: Dataset) -> None:
    """On the simulated vendor's model, so that it need not wait for training."""
    study = dataset.studies.filter(title=AIDED_TITLE).first() or Study(
        dataset=dataset,
        title=AIDED_TITLE,
        design=Study.Design.SEQUENTIAL,
        outside_model=dataset.models.filter(name=CHOICES.name).first(),
        panel_rule=Study.PanelRule.MAJORITY,
        positives=15,
        randoms=45,
        seed=1,
    )
    if study.state == Study.State.DRAFT:
        studies.save_draft(study, None, list(dataset.findings.filter(key="cardiomegaly")))
        run_waiting_jobs(dataset)
        _read_and_close(study, READERS)
    run_waiting_jobs(dataset)


def run_waiting_jobs(dataset: Dataset) -> None:
    while job := ready_jobs().filter(dataset=dataset).last():
        run_here(job)


def draft_simulated_study(claim: Claim, run_id: int) -> Publish:
    """TextRay's design, once the demo's own model is trained."""

    def publish() -> JobResult:
        dataset = claim.dataset
        study = Study(
            dataset=dataset,
            title="Three findings",
            run_id=run_id,
            positives=15,
            randoms=35,
            repeats=8,
        )
        study.one_per_patient = False
        studies.save_draft(study, None, list(dataset.findings.filter(key__in=ASKED)))
        create_job(READ, dataset, None, after=study.job, study_id=study.pk)
        return JobResult()

    return publish


def simulate_readers(claim: Claim, study_id: int) -> Publish:
    def publish() -> JobResult:
        _read_and_close(Study.objects.get(pk=study_id), list(READERS)[:3])
        return JobResult()

    return publish


@transaction.atomic
def _read_and_close(study: Study, readers: Iterable[str]) -> None:
    roles = dict.fromkeys(readers, Assignment.Role.READER)
    if study.has_panel:
        roles |= dict.fromkeys(PANEL, Assignment.Role.PANEL)
    for number, (name, role) in enumerate(roles.items()):
        user = simulated_member(study.dataset, name, Role.READER)
        years = 15 - 3 * number if role == Assignment.Role.READER else 20
        studies.assign(study, None, user, years_of_experience=years, role=role)
    studies.open_study(study, None)
    for assignment in study.assignments.all():
        Grade.objects.bulk_create(_grades(assignment))
        grading.sign_off(assignment)
    studies.close_study(study, None)


def _grades(assignment: Assignment) -> Iterator[Grade]:
    name = assignment.user.username
    pace = random.Random(name)
    for position, case in enumerate(assignment.order):
        for opinion in Opinion.objects.filter(case=case).select_related("case__exam", "question"):
            for aided in (False, True) if answers_twice(assignment) else (False,):
                exam_id, question = opinion.case.exam.source_id, opinion.question
                rating = rating_by(name, exam_id, question.name, opinion.score if aided else None)
                is_present = rating >= grading.LOWEST_PRESENT_RATING
                yield Grade(
                    assignment=assignment,
                    position=position,
                    case_id=case,
                    question=question,
                    aided=aided,
                    answer=Grade.Answer.PRESENT if is_present else Grade.Answer.ABSENT,
                    rating=rating if grading.needs_rating(assignment) else None,
                    seconds=pace.uniform(2, 6) if aided else pace.uniform(8, 25),
                    key=uuid.uuid4(),
                )
