"""A label set's counts. They are stored by split, so that a withheld one can be left out."""

from collections.abc import Collection
from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import NDArray

from corpus.links import SPLITS, Links
from curation.labels.bit_rows import any_sentence, as_bits
from curation.labels.label_policy import INCLUDED, Labels, Outcome, saying_present
from curation.models import LabelSet, Source
from curation.tagging.verdict_arrays import VerdictArrays
from ml.manifest import MASKED

RESTING_ON = {
    "people": (Source.ADJUDICATION, Source.TAGS),
    "rules": (Source.RULE,),
    "suggestions": (Source.SUGGESTION,),
}


@dataclass
class LabelCounts:
    outcomes: list[int]  # exams, by `Outcome`
    positives: list[int]  # included exams, by finding
    masked: list[int]
    labels_on: list[int]  # positive labels, by their strongest source in `RESTING_ON`
    exams_on: list[int]  # included exams, by their weakest

    @property
    def exams(self) -> int:
        return sum(self.outcomes[outcome] for outcome in INCLUDED)

    @property
    def normal(self) -> int:
        return self.outcomes[Outcome.NORMAL]

    @property
    def abnormal(self) -> int:
        return self.outcomes[Outcome.ABNORMAL] + self.outcomes[Outcome.ABNORMAL_IN_PART]


def counts_by_split(label_set: LabelSet, withheld: Collection[str] = ()) -> dict[str, LabelCounts]:
    shown = [split for split in SPLITS if split not in withheld]
    return {split: LabelCounts(**label_set.counts[split]) for split in shown}


def totals_of(label_set: LabelSet, withheld: Collection[str] = ()) -> LabelCounts:
    is_shown = [split not in withheld for split in SPLITS]
    totals = {}
    for name in label_set.counts[SPLITS[0]]:
        by_split = np.array([label_set.counts[split][name] for split in SPLITS], np.int64)
        totals[name] = by_split[is_shown].sum(axis=0).tolist()
    return LabelCounts(**totals)


def store_counts(label_set: LabelSet, counts: dict[str, LabelCounts]) -> None:
    label_set.counts = {split: asdict(own) for split, own in counts.items()}


def count_labels(
    links: Links, verdicts: VerdictArrays, made: Labels, options: LabelSet
) -> dict[str, LabelCounts]:
    uncredited = as_bits(made.labels == 1)
    included = np.isin(made.outcomes, INCLUDED)
    weakest = np.zeros(len(included), np.int8)
    stating = saying_present(verdicts, options)
    labels_on = np.zeros((len(RESTING_ON), len(SPLITS)), np.int64)
    for number, sources in enumerate(RESTING_ON.values()):
        own = verdicts.from_sources(*sources)
        if own.any():
            credited = uncredited & any_sentence(links.matrix, stating * own[:, None])
            uncredited ^= credited
            labels_on[number] = np.bincount(
                links.splits, np.bitwise_count(credited).sum(axis=1), len(SPLITS)
            )
            weakest[links.matrix @ own > 0] = number

    counts = {}
    for number, split in enumerate(SPLITS):
        rows = links.splits == number
        exams_on = np.bincount(weakest[rows & included], minlength=len(RESTING_ON))
        counts[split] = tally(made, rows, labels_on[:, number].tolist(), exams_on.tolist())
    return counts


def tally(
    made: Labels, rows: NDArray[np.bool_], labels_on: list[int], exams_on: list[int]
) -> LabelCounts:
    included = made.labels.compress(rows & np.isin(made.outcomes, INCLUDED), axis=0)
    return LabelCounts(
        outcomes=np.bincount(made.outcomes[rows], minlength=len(Outcome)).tolist(),
        positives=(included == 1).sum(axis=0, dtype=np.int32).tolist(),
        masked=(included == MASKED).sum(axis=0, dtype=np.int32).tolist(),
        labels_on=labels_on,
        exams_on=exams_on,
    )
