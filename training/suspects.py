"""Training exams on which a model confidently disagrees with its label: tags that may be wrong."""

from typing import NamedTuple

import numpy as np

from corpus.models import Split
from training.models import Run
from training.scoring import StoredScores

SHOWN = 100
# Most findings are rare, so doubting a present label takes far more than doubting an absent one.
SURELY_PRESENT, SURELY_ABSENT = 0.5, 0.01


class Suspect(NamedTuple):
    exam_id: int
    key: str
    finding: str
    probability: float


def suspect_labels(run: Run) -> tuple[list[Suspect], list[Suspect]]:
    """Findings that the labels may have missed, and ones that they may have made up."""
    stored = StoredScores(run)
    training = (stored.splits == Split.TRAIN)[:, None]
    probabilities = stored.probabilities
    findings = run.label_set.findings

    # A rare finding is unlikely on every image, so it must also be well below its usual score.
    # That is taken over training exams alone, since the others may be withheld from the user.
    usual = probabilities.mean(axis=0, where=training)

    def strongest(doubted: np.ndarray, present: bool) -> list[Suspect]:
        rows, columns = np.nonzero(doubted & training)
        order = np.argsort(probabilities[rows, columns] * (1 if present else -1))[:SHOWN]
        return [
            Suspect(
                int(stored.exam_ids[row]),
                findings[column]["key"],
                findings[column]["name"],
                float(probabilities[row, column]),
            )
            for row, column in zip(rows[order], columns[order], strict=True)
        ]

    missed = (stored.labels == 0) & (probabilities >= SURELY_PRESENT)
    made_up = (stored.labels == 1) & (probabilities <= np.minimum(SURELY_ABSENT, usual / 3))
    return strongest(missed, present=False), strongest(made_up, present=True)
