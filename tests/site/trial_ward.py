"""A dataset for a cross-over study, whose simulated readers tell each exam by its image's width."""

import io
import json
from unittest import mock

import numpy as np
import PIL.Image

from accounts.invitations import issue_link
from accounts.models import User
from accounts.tokens import issue_token
from catalog.datasets import create_dataset
from jobs.claims import ready_jobs
from tests.database import building
from tests.database.curation.cohorts.making import make_cohort
from tests.database.validation.scores.scoring import import_scores

EXAMS = 8  # The even ones have cardiomegaly.
NARROWEST, HEIGHT = 100, 120
MODEL_SCORES = [0.9, 0.1, 0.8, 0.6, 0.4, 0.2, 0.7, 0.3]
READERS = ["simulated-a", "simulated-b", "simulated-c"]
PANEL = ["simulated-p", "simulated-q"]
JUDGE = "simulated-judge"


def with_its_jobs_alone(action):
    """The site is shared, has no worker, and other tests count on a job of theirs that waits."""
    with mock.patch.object(
        building, "ready_jobs", lambda: ready_jobs().filter(dataset__name="Trial")
    ):
        action()


def fill():
    dataset = create_dataset("Trial", None)
    admin = building.member(dataset, "organiser", "admin")
    rows = []
    for number, patient in zip(range(EXAMS), building.patients_in("test"), strict=False):
        image = io.BytesIO()
        noise = np.random.default_rng(number).integers(0, 255, (HEIGHT, NARROWEST + number))
        PIL.Image.fromarray(noise.astype(np.uint8)).save(image, "PNG")
        report = ("Mild cardiomegaly.", "The lungs are clear.")[number % 2]
        row = {"exam_id": f"e{number}", "patient_id": patient, "report": report}
        rows.append(row | {"frontal": image.getvalue()})
    building.ingest(dataset, rows)
    scores = [f"e{number},{score}" for number, score in enumerate(MODEL_SCORES)]
    import_scores(dataset, "\n".join(["exam_id,cardiomegaly", *scores]))
    make_cohort(dataset)
    people = [building.member(dataset, name, "reader") for name in (*READERS, *PANEL, JUDGE)]
    links = {user.username: issue_link(user, "") for user in (admin, *people)}
    print(json.dumps(links))


def analyse():
    building.run_jobs()
    print(issue_token(User.objects.get(username="organiser"), "tests"))
