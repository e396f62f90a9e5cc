"""Readers and the model against a reference standard. NaN is missing, as in `agreement`."""

from typing import Any

import numpy as np

from common.proportions import Proportion
from review.stats.agreement import Answers


def accuracy_row(answers: Answers, truth: Answers) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for name, value in (("sensitivity", 1), ("specificity", 0)):
        own = answers[(truth == value) & ~np.isnan(answers)]
        rate = Proportion(int((own == value).sum()), len(own))
        row |= {name: rate.share, f"{name}_interval": rate.interval, f"{name}_cases": rate.whole}
    return row


def aid_changes(unaided: Answers, aided: Answers, truth: Answers) -> dict[str, int]:
    """Over cases x readers, among the answers that were present or absent both times."""
    both = ~np.isnan(unaided) & ~np.isnan(aided)
    changed = both & (unaided != aided)
    return {
        "answers": int(both.sum()),
        "changed": int(changed.sum()),
        "better": int((changed & (aided == truth[:, None])).sum()),
        "worse": int((changed & (unaided == truth[:, None])).sum()),
    }


def roc_points(scores: Answers, truth: Answers) -> list[list[float]]:
    cuts = np.append(np.inf, np.unique(scores)[::-1])
    return [
        (1 - np.searchsorted(own := np.sort(scores[truth == value]), cuts) / len(own)).tolist()
        for value in (0, 1)
    ]
