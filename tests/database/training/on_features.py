"""Runs on cached features that take a moment: a tiny encoder, in the tests' own process."""

import contextlib
import io
from unittest import mock

import numpy as np
import PIL.Image

from common.refusal import Refusal
from ml.__main__ import main
from ml.events import Failed
from tests.database.building import ingest, patients_in, run_jobs
from training.runs import create_run

TINY_ENCODER = {"encoder": "test_vit", "weights": "scratch", "image_size": "32"}
EXAMS = {"train": 60, "validation": 12, "test": 24}
UNKNOWN_WORDS = "Okapi sign."
MISLABELLED = "train-0"


@contextlib.contextmanager
def children_in_this_process():
    """A real child spends seconds on importing torch. Yields what each was asked and reported."""
    calls = []

    def ml_events(arguments, processes=1, environment=None):
        events = []
        calls.append(mock.Mock(task=arguments[0], environment=environment, events=events))
        calls[-1].processes = processes
        with (
            mock.patch("sys.argv", ["ml", *map(str, arguments)]),
            mock.patch("ml.__main__.emit", events.append),
            contextlib.suppress(SystemExit),
        ):
            main()
        for event in events:
            if isinstance(event, Failed):
                raise Refusal(event.message)
            yield event

    with contextlib.ExitStack() as patches:
        for module in ("training_job", "scoring", "encoder_trials"):
            patches.enter_context(mock.patch(f"training.{module}.ml_events", ml_events))
        yield calls


def finished_run(label_set, by, cohort=None, **overrides):
    run = create_run(label_set, by, "foundation", TINY_ENCODER | overrides, cohort=cohort)
    run_jobs()
    return label_set.runs.get(pk=run.pk)


def run_with_newer_labels(dataset, by):
    """For the sweeps: a finished run that offers a refit, on the dataset's oldest suggested labels."""
    with children_in_this_process():
        return finished_run(dataset.label_sets.filter(trust="suggestions").last(), by)


def drawing(seed, top_left=False, bottom_right=False):
    pixels = np.random.default_rng(seed).integers(0, 60, (32, 32), np.uint8)
    pixels[2:14, 2:14] += np.uint8(190 * top_left)
    pixels[18:30, 18:30] += np.uint8(190 * bottom_right)
    content = io.BytesIO()
    PIL.Image.fromarray(pixels).save(content, "PNG")
    return content.getvalue()


def ingest_drawings(dataset):
    """Every second exam has cardiomegaly, drawn at the top left. One report denies it wrongly.

    Every third has a mass, at the bottom right, in words that nobody has tagged. One is unseen.
    """
    rows = []
    for split, count in EXAMS.items():
        for number, patient in zip(range(count), patients_in(split), strict=False):
            name, is_large, has_mass = f"{split}-{number}", number % 2 == 0, number % 3 == 0
            is_reported = is_large and name != MISLABELLED
            report = "Mild cardiomegaly." if is_reported else "No cardiomegaly."
            row = {"exam_id": name, "patient_id": patient}
            row["report"] = f"{report} {UNKNOWN_WORDS}" if has_mass else report
            rows.append(
                row | {"frontal": drawing(len(rows), is_large, has_mass and name != "test-0")}
            )
    return ingest(dataset, rows)
