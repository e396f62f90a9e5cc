"""Training exams on which a model confidently disagrees with its label: tags that may be wrong."""

from typing import NamedTuple

import numpy as np

from corpus.models import Split
from jobs.models import Job
from ml.manifest import Manifest, Rows
from ml.scores import Floats, Scores
from ml.suspects import rank_suspects
from training.models import Run
from training.scoring import StoredScores

MOST = 200


class Suspect(NamedTuple):
    exam_id: int
    key: str
    finding: str
    is_present: bool  # by its label
    probability: float


class Suspects(NamedTuple):
    labels: list[Suspect]  # the most doubtful first
    out_of_fold: bool  # Otherwise the model trained on these labels, and may have memorised them.


def suspect_labels(run: Run) -> Suspects:
    out_of_fold = run.folder.out_of_fold.exists()
    manifest, scored, probabilities = _out_of_fold(run) if out_of_fold else _as_trained(run)
    labels = manifest.labels[scored]
    findings = run.label_set.findings
    suspects = [
        Suspect(
            exam_id=int(manifest.exam_ids[scored[row]]),
            key=findings[column]["key"],
            finding=findings[column]["name"],
            is_present=bool(labels[row, column] == 1),
            probability=float(probabilities[row, column]),
        )
        for row, column in zip(*rank_suspects(probabilities, labels, MOST), strict=True)
    ]
    return Suspects(suspects, out_of_fold)


def out_of_fold_run(run: Run) -> Run | None:
    """The newest finished run on the same exams and labels whose suspects are out of fold."""
    return run.label_set.runs.filter(
        cohort=run.cohort, job__state=Job.State.DONE, recipe_settings__method="features"
    ).first()


def _out_of_fold(run: Run) -> tuple[Manifest, Rows, Floats]:
    scores = Scores.load(run.folder.out_of_fold)
    return Manifest.load(run.folder.manifest), scores.rows, scores.marginals


def _as_trained(run: Run) -> tuple[Manifest, Rows, Floats]:
    stored = StoredScores(run)
    training = np.flatnonzero(stored.splits == Split.TRAIN)
    return stored.manifest, stored.scores.rows[training], stored.probabilities[training]
