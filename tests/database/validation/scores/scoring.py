"""Short ways to give a dataset an outside model."""

import tempfile
from pathlib import Path

import numpy as np
from django.conf import settings

from tests.database.building import run_jobs
from validation.scores.choices import Choices
from validation.scores.importing import create_import, request_preview, start_import
from validation.scores.reading import stored_scores


def write_scores(content, name="scores.csv"):
    path = Path(tempfile.mkdtemp(dir=settings.READROOM_HOME)) / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def import_scores(dataset, content, name="Vendor", **choices):
    source = create_import(dataset, write_scores(content))
    start_import(source, None, Choices(name=name, **choices))
    run_jobs()
    source.refresh_from_db()
    return source.model


def preview_scores(dataset, content):
    source = create_import(dataset, write_scores(content))
    request_preview(source, None, Choices(name="Previewed"))
    run_jobs()
    source.refresh_from_db()
    return source


def score_every_exam(dataset):
    """Seeded noise for cardiomegaly and mass, with a row that names no exam."""
    names = dataset.exams.order_by("pk").values_list("source_id", flat=True)
    noise = np.random.default_rng(0).random((len(names), 2)).round(3)
    rows = [f"{name},{first},{second}" for name, (first, second) in zip(names, noise, strict=True)]
    return "\n".join(["exam_id,cardiomegaly,mass", *rows, "stranger,0.5,0.5"])


def scores_by_exam(model, key):
    """None where it has no score. Exams that it does not list are left out."""
    scores = stored_scores(model)
    names = dict(model.dataset.exams.values_list("pk", "source_id"))
    column = scores.column(key, scores.exam_ids).tolist()
    return {
        names[pk]: None if np.isnan(score) else score
        for pk, score in zip(scores.exam_ids.tolist(), column, strict=True)
    }
