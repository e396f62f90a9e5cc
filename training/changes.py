"""What moved between a run and its refit: the labels, the test AUCs, and exams' probabilities."""

from dataclasses import dataclass

import numpy as np

from corpus.models import Split
from ml.metrics import mean_of_defined
from training.comparison import FEWEST_POSITIVES, ComparedFinding, compare_scores, direction_of
from training.models import Run
from training.scoring import StoredScores

MOVED_SHOWN = 10
SMALLEST_MOVE = 0.01
NOTABLE_PENALTY_RATIO = 1.5


@dataclass
class FindingChange:
    name: str
    gained: int  # positive labels, on exams that both runs had
    lost: int
    training_before: int | None  # positive training exams; None for a new finding
    training_after: int
    auc: ComparedFinding | None  # the refit is `first`
    direction: str  # better or worse, if that is beyond chance

    @property
    def is_relabelled(self) -> bool:
        return bool(self.gained or self.lost or self.training_before != self.training_after)


@dataclass
class MovedExam:
    exam_id: int
    finding: str
    before: float
    after: float


@dataclass
class Changes:
    exams_added: int
    exams_dropped: int
    labels_changed: int  # on exams that both runs had, to or from masked too
    test_exams: int  # that both scored
    # Both by the new labels, over the findings with FEWEST_POSITIVES test exams or more.
    auc_before: float | None
    auc_after: float | None
    findings_in_mean: int
    penalty_before: float | None
    penalty_after: float | None
    findings: list[FindingChange]  # the most relabelled first
    moved_exams: list[MovedExam]  # validation and test exams, the furthest first

    @property
    def penalty_moved(self) -> bool:
        if not (self.penalty_before and self.penalty_after):
            return False
        lower, higher = sorted([self.penalty_before, self.penalty_after])
        return higher > NOTABLE_PENALTY_RATIO * lower

    @property
    def better(self) -> list[str]:
        return [each.name for each in self.findings if each.direction == "better"]

    @property
    def worse(self) -> list[str]:
        return [each.name for each in self.findings if each.direction == "worse"]


def what_moved(refit: Run, earlier: Run) -> Changes:
    new, old = StoredScores(refit), StoredScores(earlier)
    comparison = compare_scores(new, old)
    aucs = {finding.number - 1: finding for finding in comparison.findings}
    in_mean = [finding for finding in aucs.values() if finding.positives >= FEWEST_POSITIVES]
    old_columns = {key: column for column, key in enumerate(earlier.finding_keys)}
    shared = {
        column: old_columns[key]
        for column, key in enumerate(refit.finding_keys)
        if key in old_columns
    }

    # An erased exam keeps its row, with no image.
    new_rows, old_rows = (np.flatnonzero(each.manifest.images[:, 0] != b"") for each in (new, old))
    _, here, there = np.intersect1d(
        new.manifest.exam_ids[new_rows], old.manifest.exam_ids[old_rows], return_indices=True
    )
    now, then = new.manifest.labels[new_rows[here]], old.manifest.labels[old_rows[there]]
    training_now, training_then = _training_positives(new), _training_positives(old)
    findings = []
    changed = 0
    for column, name in enumerate(refit.finding_names):
        auc = aucs.get(column)
        direction = direction_of(auc, len(in_mean)) if auc else ""
        change = FindingChange(name, 0, 0, None, training_now[column], auc, direction)
        if column in shared:
            after, before = now[:, column], then[:, shared[column]]
            changed += int((after != before).sum())
            change.gained = int(((after == 1) & (before != 1)).sum())
            change.lost = int(((after != 1) & (before == 1)).sum())
            change.training_before = training_then[shared[column]]
        findings.append(change)
    findings.sort(key=lambda each: (each.gained + each.lost, each.is_relabelled), reverse=True)

    return Changes(
        exams_added=len(new_rows) - len(here),
        exams_dropped=len(old_rows) - len(there),
        labels_changed=changed,
        test_exams=comparison.exams,
        auc_before=mean_of_defined(finding.second for finding in in_mean),
        auc_after=mean_of_defined(finding.first for finding in in_mean),
        findings_in_mean=len(in_mean),
        penalty_before=_penalty_of(earlier),
        penalty_after=_penalty_of(refit),
        findings=findings,
        moved_exams=_moved_exams(new, old, shared),
    )


def _penalty_of(run: Run) -> float | None:
    folded = run.results.cross_validation
    return folded.penalty if folded else None


def _training_positives(stored: StoredScores) -> list[int]:
    manifest = stored.manifest
    return (manifest.labels[manifest.labelled(Split.TRAIN)] == 1).sum(axis=0).tolist()


def _moved_exams(new: StoredScores, old: StoredScores, shared: dict[int, int]) -> list[MovedExam]:
    """Training exams are left out, since they move towards their own new labels."""
    exam_ids, here, there = np.intersect1d(new.exam_ids, old.exam_ids, return_indices=True)
    held_out = new.splits[here] != Split.TRAIN
    after = new.probabilities[here[held_out]][:, list(shared)]
    before = old.probabilities[there[held_out]][:, list(shared.values())]
    distances = np.abs(after - before)
    furthest = np.argsort(-distances, axis=None, kind="stable")[:MOVED_SHOWN]
    names = [new.run.finding_names[column] for column in shared]
    return [
        MovedExam(
            int(exam_ids[held_out][row]),
            names[column],
            float(before[row, column]),
            float(after[row, column]),
        )
        for row, column in (divmod(place, len(shared)) for place in furthest)
        if distances[row, column] >= SMALLEST_MOVE
    ]
