"""Two runs on the test exams that both scored."""

from typing import Any

import numpy as np

from corpus.models import Split
from ml.metrics import summarise
from ml.roc import paired_test
from training.models import Run
from training.scoring import StoredScores


def compare_runs(first: Run, second: Run) -> dict[str, Any]:
    """Both are judged by the first run's labels, on the findings that they share."""
    one, other = StoredScores(first), StoredScores(second)
    _, here, there = np.intersect1d(one.exam_ids, other.exam_ids, return_indices=True)
    in_test = one.splits[here] == Split.TEST
    here, there = here[in_test], there[in_test]
    rows = []
    for column, finding in enumerate(first.label_set.findings):
        if finding["key"] in second.finding_keys:
            labels = one.labels[here, column]
            own = one.scores.marginals[here, column]
            theirs = other.scores.marginals[there, second.finding_keys.index(finding["key"])]
            known = labels >= 0
            test = paired_test(own[known], theirs[known], labels[known] == 1)
            if test["difference"] is not None:
                rows.append(
                    {
                        "number": column + 1,
                        "name": finding["name"],
                        "positives": int((labels == 1).sum()),
                        **test,
                    }
                )
    means = {
        side: float(np.mean([row[side] for row in rows])) if rows else None
        for side in ("first", "second")
    }
    summaries = []
    # Each run's NLL was computed from its own labels, so these need the labels to be the same.
    if first.finding_keys == second.finding_keys and np.array_equal(
        one.labels[here], other.labels[there]
    ):
        summaries = [
            (run, summarise(stored.scores.at(stored.scores.rows[places]), one.labels[here]))
            for run, stored, places in ((first, one, here), (second, other, there))
        ]
    return {"exams": len(here), "rows": rows, "means": means, "summaries": summaries}
