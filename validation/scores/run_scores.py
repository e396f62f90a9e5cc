"""A finished run as a model. Others read it through `validation.scores.reading`."""

from collections import defaultdict

import numpy as np
from more_itertools import sliced
from numpy.typing import NDArray

from common.bulk import Among
from corpus.images import VIEWS
from corpus.links import Ids
from corpus.models import BEST_FIRST, Exam, Image, Split
from jobs.claims import Watcher
from ml.manifest import Manifest
from training.models import Run
from training.scoring import score_images
from validation.scores.findings import ModelFinding, Scale
from validation.scores.score_files import Floats

# Each batch starts a process, and its resized images are on disk together.
SCORED_AT_ONCE = 10_000
ASKED_AT_ONCE = 50_000


def stored(run: Run) -> tuple[Ids, Floats]:
    with np.load(run.folder.predictions) as file:
        return _in_order(file["exam_ids"], file["probabilities"])


def completed(run: Run, wanted: Ids, progress: Watcher) -> tuple[Ids, Floats]:
    exam_ids, values = stored(run)
    all_ids, all_scores = [exam_ids], [values.T]
    for batch in sliced(np.setdiff1d(wanted, exam_ids).tolist(), SCORED_AT_ONCE):
        if exams := _images_by_exam(batch):
            all_ids.append(np.fromiter(exams, np.int64))
            scored = score_images(run, list(exams.values()), progress)
            all_scores.append(scored.probabilities.astype(np.float64))
    return _in_order(np.concatenate(all_ids), np.concatenate(all_scores))


def findings(run: Run) -> list[ModelFinding]:
    """Each with the threshold that does best on the validation split."""
    exam_ids, values = stored(run)
    manifest = Manifest.load(run.folder.manifest)
    rows = manifest.labelled(Split.VALIDATION)
    _, places, found = np.intersect1d(exam_ids, manifest.exam_ids[rows], return_indices=True)
    described = []
    for finding, scores, labels in zip(
        run.label_set.findings, values[:, places], manifest.labels[rows[found]].T, strict=True
    ):
        own = ModelFinding(keys=[finding["key"]], name=finding["name"], scale=Scale.PROBABILITY)
        positive = labels[labels >= 0] == 1
        if positive.any() and not positive.all():
            own.threshold = youden_threshold(scores[labels >= 0], positive)
            own.threshold_split = Split.VALIDATION.value
            own.threshold_basis = (
                "chosen for the highest sum of sensitivity and specificity on "
                f"{len(positive):,} validation exams, {positive.sum():,} of them positive"
            )
        described.append(own)
    return described


def youden_threshold(scores: Floats, positive: NDArray[np.bool_]) -> float:
    """Midway between the lowest score that it calls positive and the next one below."""
    levels, level = np.unique(scores, return_inverse=True)
    gains = np.where(positive, (~positive).sum(), -positive.sum())
    best = int(np.cumsum(np.bincount(level, gains)[::-1])[::-1].argmax())
    return float((levels[best] + levels[max(best - 1, 0)]) / 2)


def test_exams(run: Run) -> Ids:
    manifest = Manifest.load(run.folder.manifest)
    return np.sort(manifest.exam_ids[manifest.labelled(Split.TEST)])


def patients_trained_on(run: Run, exam_ids: Ids) -> int:
    """By pseudonym, which a patient keeps in every dataset of the site."""
    manifest = Manifest.load(run.folder.manifest)
    trained = manifest.exam_ids[manifest.labelled(Split.TRAIN)]
    return len(_pseudonyms(exam_ids) & _pseudonyms(trained))


def _pseudonyms(exam_ids: Ids) -> set[str]:
    pseudonyms: set[str] = set()
    for batch in sliced(exam_ids.tolist(), ASKED_AT_ONCE):
        exams = Exam.objects.filter(Among("pk", batch))
        pseudonyms.update(exams.values_list("patient__pseudonym", flat=True))
    return pseudonyms


def _images_by_exam(exam_ids: list[int]) -> dict[int, dict[str, Image]]:
    """Of the exams that have a frontal image."""
    exams: dict[int, dict[str, Image]] = defaultdict(dict)
    images = Image.objects.filter(Among("exam_id", exam_ids), view__in=VIEWS)
    for image in images.order_by(*BEST_FIRST):
        exams[image.exam_id].setdefault(image.view, image)
    return {exam: views for exam, views in exams.items() if Image.View.FRONTAL in views}


def _in_order(exam_ids: Ids, by_exam: Floats) -> tuple[Ids, Floats]:
    order = np.argsort(exam_ids)
    return exam_ids[order], by_exam[order].T.astype(np.float64)
