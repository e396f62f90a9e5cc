"""What the exams that differ between two label sets come to."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from corpus.links import Ids, places_in
from curation.labels.provenance import OpenLabelSet


@dataclass
class Differences:
    added: int  # exams that only the newer set includes
    dropped: int
    relabelled: int
    by_finding: Counter[str]  # exams that are positive in one set and not in the other


def differences_between(old: OpenLabelSet, new: OpenLabelSet, changed: Ids) -> Differences:
    """`changed` are the ids from `changed_exams`, so no withheld exam counts."""
    rows_now, _ = places_in(new.files.exam_ids, changed)
    rows_then, was_there = places_in(old.files.exam_ids, changed)
    is_included = new.files.included[rows_now]
    was_included = np.zeros(len(changed), bool)
    was_included[was_there] = old.files.included[rows_then]

    labels_then, labels_now = old.files.labels[rows_then], new.files.labels[rows_now]
    by_finding: Counter[str] = Counter()
    for key, name in (old.names | new.names).items():
        differs = np.zeros(len(changed), bool)
        if key in old.names:
            differs[was_there] = labels_then[:, list(old.names).index(key)] == 1
        if key in new.names:
            differs ^= labels_now[:, list(new.names).index(key)] == 1
        by_finding[name] += int(differs.sum())
    return Differences(
        added=int((is_included & ~was_included).sum()),
        dropped=int((was_included & ~is_included).sum()),
        relabelled=int((was_included & is_included).sum()),
        by_finding=+by_finding,
    )
