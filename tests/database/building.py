"""Short ways to put a dataset into some state, through the product's own functions."""

import csv
import io
import itertools
import json
import tempfile
import uuid
from datetime import timedelta
from pathlib import Path

import numpy as np
import PIL.Image
from django.conf import settings
from django.core.management import call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from accounts.members import add_member
from accounts.tokens import issue_token
from catalog.importing import create_import, start_import
from corpus.formats.records import ReadOptions
from corpus.identity import split_of
from curation.labels.label_exports import labels_csv
from curation.labels.label_sets import label_job
from curation.language.decisions import Decision
from curation.tagging.tags import save_tags
from jobs.claims import ready_jobs
from jobs.dispatch import run_job
from jobs.models import Job
from review import grading, studies
from review.models import Study


def member(dataset, name, *roles):
    return add_member(dataset, name, roles, None)


def client_of(user):
    """Signed in for pages, and with a token for the API."""
    client = Client(headers={"Authorization": f"Bearer {issue_token(user, 'tests')}"})
    client.force_login(user)
    return client


def url(route, dataset, *args):
    return reverse(route, args=[dataset.slug, *args])


def run_jobs(may_fail=False):
    while job := ready_jobs().last():
        run_job(job.pk)
        job.refresh_from_db()
        assert may_fail or job.state == Job.State.DONE, (
            job.error,
            list(job.log.values_list("text")),
        )


def backdate_jobs(jobs, *, took, ended_ago):
    ended = timezone.now() - timedelta(seconds=ended_ago)
    jobs.update(started_at=ended - timedelta(seconds=took), finished_at=ended)


def command(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), "--json", stdout=out)
    return json.loads(out.getvalue())


def patients_in(split):
    return (name for n in itertools.count() if split_of(f"patient:{(name := f'mrn{n}')}") == split)


def write_table(rows, parent=None):
    """A table in a new folder. An image's cell may hold its bytes, or a seed for a PNG of noise."""
    folder = Path(tempfile.mkdtemp(dir=parent or settings.READROOM_HOME))
    rows = [dict(row) for row in rows]
    for row, view in itertools.product(rows, ("frontal", "lateral")):
        content, name = row.get(view), f"{row['exam_id']}-{view}.png"
        if isinstance(content, int):
            noise = np.random.default_rng(content).integers(0, 255, (40, 36), np.uint8)
            PIL.Image.fromarray(noise).save(folder / name)
        elif isinstance(content, bytes):
            (folder / name).write_bytes(content)
        if isinstance(content, int | bytes):
            row[view] = name
    with (folder / "exams.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, ["exam_id", "patient_id", "report", "frontal", "lateral"])
        writer.writeheader()
        writer.writerows(rows)
    return folder / "exams.csv"


def ingest(dataset, rows):
    return ingest_paths(dataset, write_table(rows))


def ingest_paths(dataset, *paths, **options):
    source = create_import(dataset, paths, ReadOptions(**options))
    start_import(source, None)
    run_jobs()
    source.refresh_from_db()
    return source


def ingest_reports(dataset, *reports):
    return ingest(dataset, [{"exam_id": f"e{n}", "report": text} for n, text in enumerate(reports)])


def sentence(dataset, text):
    return dataset.sentences.get(text__iexact=text)


def tag(dataset, user, text, says, **options):
    """`says` is a kind, or findings' keys, each with a ? if it is uncertain."""
    if says in ("negative", "neutral", "ambiguous"):
        decision = Decision(says, {})
    else:
        findings = {
            key.rstrip("?"): "uncertain" if "?" in key else "present" for key in says.split()
        }
        decision = Decision("positive", findings)
    key = uuid.uuid4()
    save_tags(dataset, user, [sentence(dataset, text).pk], decision, key, **options)
    return key


def build_labels(dataset, **options):
    job = label_job(dataset, None, **options)
    run_jobs()
    return dataset.label_sets.get(job=job)


def label_rows(label_set, withheld=()):
    header, *rows = csv.reader(io.StringIO("".join(labels_csv(label_set, withheld))))
    return [header, *(row[:3] + [cell and int(cell) for cell in row[3:]] for row in rows)]


def labels_of(label_set):
    """By exam id, its labels that are not 0."""
    header, *rows = label_rows(label_set)
    return {
        row[0]: {k: v for k, v in zip(header[3:], row[3:], strict=True) if v != 0} for row in rows
    }


def ingest_for_study(dataset, parent=None):
    """Twelve exams in each split. Every third has cardiomegaly, and the next denies it."""
    texts = ["Mild cardiomegaly.", "No cardiomegaly.", "The lungs are clear."]
    rows = []
    for split in ("train", "validation", "test"):
        for number, patient in zip(range(12), patients_in(split), strict=False):
            secret = " Zebra stripes are normal." * (split == "test")
            row = {"exam_id": f"{split}-exam-{number}", "patient_id": patient}
            row |= {"report": texts[number % 3] + secret, "frontal": len(rows)}
            rows.append(row | ({"lateral": 100 + len(rows)} if number else {}))
    return ingest_paths(dataset, write_table(rows, parent))


def draft_study(dataset, by, **design):
    study = Study(
        dataset=dataset, **{"title": "Hearts", "positives": 2, "randoms": 4, "seed": 1, **design}
    )
    studies.save_draft(study, by, [dataset.findings.get(key="cardiomegaly")])
    run_jobs()
    study.refresh_from_db()
    return study


def open_study(dataset, by, readers, **design):
    study = draft_study(dataset, by, **design)
    for reader in readers:
        studies.assign(study, by, reader)
    studies.open_study(study, by)
    study.refresh_from_db()
    return study


def grade(assignment, position, answer, **rest):
    given = grading.GivenAnswer(
        **{"key": uuid.uuid4(), "question": 0, **rest}, position=position, answer=answer
    )
    grading.save_grade(assignment, given)
    return given
