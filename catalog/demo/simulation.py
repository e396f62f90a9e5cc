"""Simulated readers: they answer from what was drawn in the phantoms, with errors."""

import random
import uuid

from accounts.members import add_member
from accounts.models import Role, User
from catalog.demo.corpus import true_findings
from common.refusal import Refusal
from jobs.claims import Claim
from jobs.dispatch import create_job
from jobs.registry import Publish
from jobs.results import JobResult
from review import grading, studies
from review.models import Assignment, Grade, Study

DRAFT = "demo-draft-study"
READ = "demo-simulate-readers"
ERROR_RATES = {"simulated-a": 0.05, "simulated-b": 0.09, "simulated-c": 0.13}
ASKED = ("cardiomegaly", "pleural-effusion", "consolidation")


def draft_simulated_study(claim: Claim, run_id: int) -> Publish:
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
    if not claim.dataset.is_synthetic:
        raise Refusal("Readers are simulated only on synthetic data.")

    def publish() -> JobResult:
        study = Study.objects.get(pk=study_id)
        for name in ERROR_RATES:
            User.objects.get_or_create(username=name, is_simulated=True, password="!")
            studies.assign(study, None, add_member(study.dataset, name, [Role.READER], None))
        studies.open_study(study, None)
        for assignment in study.assignments.all():
            _read(assignment)
        studies.close_study(study, None)
        return JobResult()

    return publish


def _read(assignment: Assignment) -> None:
    study, name = assignment.study, assignment.user.username
    exams = dict(study.cases.values_list("pk", "exam__source_id"))
    generator, grades = random.Random(name), []
    for question in study.questions.all():
        for position, case in enumerate(assignment.order):
            sees = question.name in true_findings(exams[case])
            if generator.random() < ERROR_RATES[name]:
                sees = not sees
            answer = Grade.Answer.PRESENT if sees else Grade.Answer.ABSENT
            grade = Grade(
                assignment=assignment,
                position=position,
                case_id=case,
                question=question,
                answer=answer,
                key=uuid.uuid4(),
            )
            grades.append(grade)
    Grade.objects.bulk_create(grades)
    grading.sign_off(assignment)
