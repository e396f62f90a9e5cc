"""Taking exams out of a run's files. Its weights and its results over many exams stay."""

from collections.abc import Collection

import numpy as np

from ml.files import replacing
from ml.manifest import MASKED, Manifest
from ml.scores import Scores
from training.models import Run


def used_any(run: Run, exam_ids: Collection[int]) -> bool:
    if not run.folder.manifest.exists():
        return False
    with np.load(run.folder.manifest) as manifest:
        return bool(np.isin(list(exam_ids), manifest["exam_ids"]).any())


def erase_from_run(run: Run, exam_ids: Collection[int]) -> None:
    if not used_any(run, exam_ids):
        return
    folder, manifest = run.folder, Manifest.load(run.folder.manifest)
    # Blanked and not dropped, since scores know exams by their rows.
    rows = np.flatnonzero(np.isin(manifest.exam_ids, list(exam_ids)))
    manifest.images[rows], manifest.sexes[rows] = b"", b""
    manifest.labels[rows], manifest.ages[rows] = MASKED, -1
    manifest.save(folder.manifest)
    if folder.scores.exists():
        scores = Scores.load(folder.scores)
        scores.at(np.setdiff1d(scores.rows, rows)).save(folder.scores)
    if folder.predictions.exists():
        with np.load(folder.predictions) as stored, replacing(folder.predictions) as draft:
            kept = ~np.isin(stored["exam_ids"], list(exam_ids))
            np.savez(draft, allow_pickle=False, **{name: stored[name][kept] for name in stored})
