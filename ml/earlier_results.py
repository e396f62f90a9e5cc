"""Filling in what Readroom 0.1.0 left out of `results.json`: which checkpoint gave each figure."""

from collections.abc import Sequence

from ml.manifest import Manifest
from ml.metrics import summarise
from ml.results import Epoch, RunResults
from ml.run_folder import RunFolder
from ml.schedule import summary_epochs
from ml.scores import Scores


def name_checkpoints(results: RunResults, folder: RunFolder, history: Sequence[Epoch]) -> None:
    results.summary_epochs = summary_epochs(folder.read_recipe(), history)
    if not results.mixes_checkpoints:
        results.saved_weights_summary = results.summary
        return
    manifest = Manifest.load(folder.manifest)
    scores = Scores.load(folder.scores)
    test = scores.rows[manifest.splits[scores.rows] == b"test"]
    # After a patient's removal, the scores that are left are of other exams than the results.
    if len(test) == results.exams:
        results.saved_weights_summary = summarise(scores.at(test), manifest.labels[test])
