import uuid

import numpy as np
from django.conf import settings

from tests.database.building import run_jobs
from tests.database.curation.cohorts.making import ingest_rows
from validation.reports.models import Validation
from validation.reports.uploads import upload_reference
from validation.reports.validations import start_validation
from validation.scores.findings import ModelFinding
from validation.scores.score_files import save_scores

# Exam, patient, mass, nodule, and the score for a mass. Of 12 pairs it wins 10 and ties 1.
EIGHT = [
    ("a", "p1", 1, 0, 0.9),
    ("b", "p1", 1, 0, 0.7),
    ("c", "p2", 1, 1, 0.3),
    ("d", "p3", 0, 1, 0.7),
    ("e", "p4", 0, 0, 0.2),
    ("f", "p5", 0, 0, 0.1),
    ("g", "p6", 0, 0, 0.05),
    ("h", "p7", 1, 0, np.nan),
]


def eight_exams(dataset, **stated):
    """A ready label set, and a model that has failed to score the last exam."""
    columns = ("exam_id", "patient_id", "mass", "nodule")
    ingest_rows(dataset, [dict(zip(columns, row, strict=False)) for row in EIGHT])
    return outside_model(dataset, {"mass": {row[0]: row[4] for row in EIGHT}}, **stated)


def two_scanners(dataset, name="Vendor"):
    """In February a new scanner lowers every score by 0.3. Returns a model, the rows and scores."""
    rows = [
        {
            "exam_id": f"e{n}",
            "mass": n % 2,
            "sex": "FM"[n // 2 % 2],
            "age": 80 if n < 6 else 79,
            "date": "2024-01-31" if n < 120 else "2024-02-29",
            "scanner": "old" if n < 120 else "new",
        }
        for n in range(200)
    ]
    ingest_rows(dataset, rows)
    shifts = [0.3 * row["mass"] + 0.3 * (row["scanner"] == "old") for row in rows]
    scores = 0.35 * np.random.default_rng(0).random(len(rows)) + shifts
    by_exam = {row["exam_id"]: score for row, score in zip(rows, scores, strict=True)}
    return outside_model(dataset, {"mass": by_exam}, name, threshold=0.62), rows, scores


def outside_model(dataset, scores, name="Vendor", scale="probability", threshold=None):
    """`scores` go by a finding's key, and then by exam id."""
    pks = dict(dataset.exams.values_list("source_id", "pk"))
    listed = sorted({exam for own in scores.values() for exam in own}, key=pks.get)
    stated = {"scale": scale, "threshold": threshold, "threshold_basis": "stated by its maker"}
    findings = [ModelFinding(keys=key.split("+"), name=key, **stated) for key in scores]
    model = dataset.models.create(
        name=name, folder_name=uuid.uuid4().hex, stored_findings=[f.model_dump() for f in findings]
    )
    values = np.array([[own.get(exam, np.nan) for exam in listed] for own in scores.values()])
    save_scores(model.folder, np.array([pks[exam] for exam in listed]), values)
    return model


def validate(model, by=None, kind="label-set", reference=None, **design):
    reference = reference or model.dataset.label_sets.first()
    started = start_validation(model, by, reference_kind=kind, reference_id=reference.pk, **design)
    run_jobs()
    return Validation.objects.get(pk=started.pk)


def upload(dataset, text, name="Panel", by=None):
    path = settings.READROOM_HOME / "answers.csv"
    path.write_text(text)
    return upload_reference(dataset, by, name, path)
