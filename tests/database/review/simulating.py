"""Closed studies with simulated readers, whose every answer the test knows."""

import datetime
import itertools
import uuid
from dataclasses import dataclass, field

import numpy as np
from django.utils import timezone

from review import references, studies
from review.models import Assignment, Grade, Study
from tests.database.building import ingest_paths, member, patients_in, run_jobs, write_table
from tests.database.validation.reports.validating import outside_model

TEXTS = {"cardiomegaly": "Mild cardiomegaly.", "mass": "A lung mass."}


@dataclass
class Simulated:
    study: Study
    truth: dict  # by finding and exam id
    scores: dict  # the model's, likewise
    ratings: dict = field(default_factory=dict)  # by finding, treatment, reader's name and exam id
    seconds: dict = field(default_factory=dict)  # by treatment, reader's name and exam id


def simulated_draft(
    dataset, by, cases=24, readers=4, findings=("cardiomegaly",), files_under=None, **design
):
    """On a 0 to 100 scale, with an outside model that has no score for the last exam."""
    generator = np.random.default_rng(1)
    exams = [f"exam-{number}" for number in range(cases)]
    truth = {
        key: {exam: number // (place + 1) % 2 for number, exam in enumerate(exams)}
        for place, key in enumerate(findings)
    }
    rows = [
        {
            "exam_id": exam,
            "patient_id": patient,
            "report": " ".join(TEXTS[key] for key in findings if truth[key][exam]) or "Normal.",
            "frontal": number,
        }
        for number, (exam, patient) in enumerate(zip(exams, patients_in("test"), strict=False))
    ]
    ingest_paths(dataset, write_table(rows, files_under))
    scores = {
        key: {exam: _score(generator, own[exam], 1.8) / 100 for exam in exams[:-1]}
        for key, own in truth.items()
    }
    listed = {key: {exams[-1]: np.nan, **own} for key, own in scores.items()}
    model = outside_model(dataset, listed, threshold=0.5)
    usual = {"title": "Hearts", "scale": "score", "washout_days": 0, "outside_model": model}
    study = Study(dataset=dataset, positives=0, randoms=cases, seed=1, **usual | design)
    studies.save_draft(study, by, [dataset.findings.get(key=key) for key in findings])
    run_jobs()
    for number in range(readers):
        reader = member(dataset, f"doctor{number}", "reader")
        studies.assign(study, by, reader, years_of_experience=2 + 3 * number, specialty="thoracic")
    if study.has_panel:
        for number in range(3):
            studies.assign(study, by, member(dataset, f"panellist{number}", "reader"), role="panel")
    return Simulated(Study.objects.get(pk=study.pk), truth, scores)


def simulated_study(dataset, by, with_reference=True, **design):
    simulated = simulated_draft(dataset, by, **design)
    studies.open_study(simulated.study, by)
    read_everything(simulated)
    return closed(simulated, by, with_reference)


def read_everything(simulated):
    """Straight into the database, since `save_grade` would take a hundred times as long."""
    study, generator = simulated.study, np.random.default_rng(2)
    exams = dict(study.cases.values_list("pk", "exam__source_id"))
    questions = list(study.questions.select_related("finding"))
    grades = []
    for person in study.assignments.select_related("user", "study"):
        for (position, sitting, aided), question in itertools.product(_steps(person), questions):
            key, exam = question.finding.key, exams[person.order[position]]
            present, rating, seconds = simulated.truth[key][exam], None, 1
            if person.is_reader:
                reading = "aided" if aided else "unaided", person.user.username, exam
                drawn = _score(generator, present, 2.2 if aided else 1.1)
                rating = simulated.ratings.setdefault((key, *reading), drawn)
                present = rating >= 50
                seconds = round(generator.uniform(5, 15) + 4 * (not aided), 1)
                simulated.seconds[reading] = simulated.seconds.get(reading, 0) + seconds
            grades.append(
                Grade(
                    assignment=person,
                    position=position,
                    case_id=person.order[position],
                    question=question,
                    aided=aided,
                    sitting=sitting,
                    answer="present" if present else "absent",
                    rating=rating,
                    seconds=seconds,
                    key=uuid.uuid4(),
                )
            )
    Grade.objects.bulk_create(grades)
    now = timezone.now()
    study.assignments.update(signed_off_at=now)
    in_two = study.assignments.exclude(aided_first=None)
    in_two.update(first_sitting_ended_at=now - datetime.timedelta(days=30))


def closed(simulated, by, with_reference=True):
    study = simulated.study
    studies.close_study(study, by)
    if with_reference and not study.has_panel:
        truths = {
            opinion.pk: bool(simulated.truth[question.finding.key][opinion.case.exam.source_id])
            for question in study.questions.all()
            for opinion in question.opinions.select_related("case__exam")
        }
        references.set_reference(study, by, truths, Study.Reference.UPLOADED)
    run_jobs()
    study.refresh_from_db()
    return simulated


def _score(generator, present, skill):
    return int(np.clip(50 + 22 * (generator.normal() + skill * (present - 0.5)), 0, 100))


def _steps(person: Assignment):
    for position in range(len(person.order)):
        if person.has_two_sittings:
            is_first = position < len(person.order) // 2
            yield position, 1 if is_first else 2, person.aided_first == is_first
        elif person.is_reader and person.study.is_sequential:
            yield from ((position, 1, False), (position, 1, True))
        else:
            yield position, 1, person.is_reader and person.study.is_aided
