"""What the worker prepares for `python -m ml`: a manifest, and the images that it names."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import PIL.Image
from django.conf import settings

from accounts.models import Dataset
from corpus.images import VIEWS, load_image
from corpus.links import SPLITS, places_in
from corpus.models import BEST_FIRST, Image
from curation.labels.label_files import LabelFiles
from curation.models import LabelSet
from ml.cache import KEY, ImageCache, Keys
from ml.manifest import Manifest
from ml.recipes import Recipe


def cache_root() -> Path:
    return settings.READROOM_HOME / "cache"


def training_manifest(label_set: LabelSet) -> tuple[Manifest, int]:
    """The set's exams that have a frontal image, and the number that have none."""
    files = LabelFiles.load(label_set.folder)
    rows = np.flatnonzero(files.included)
    exam_ids = files.exam_ids[rows]
    images = np.zeros((len(rows), len(VIEWS)), KEY)
    for column, view in enumerate(VIEWS):
        # The best comes last, so that the dict ends up with it.
        stored = Image.objects.filter(exam__dataset=label_set.dataset, view=view)
        stored = stored.order_by(*BEST_FIRST).reverse()
        first = dict(stored.values_list("exam", "sha256").iterator(50_000))
        places, found = places_in(exam_ids, np.fromiter(first, np.int64))
        images[places, column] = np.array(list(first.values()), KEY)[found]

    ages = np.full(len(rows), -1, np.int16)
    sexes = np.zeros(len(rows), "S1")
    described = label_set.dataset.exams.exclude(age=None, sex="").values_list("pk", "age", "sex")
    known = {pk: (-1 if age is None else age, sex) for pk, age, sex in described.iterator(50_000)}
    places, found = places_in(exam_ids, np.fromiter(known, np.int64))
    ages[places] = np.array([age for age, _ in known.values()], np.int16)[found]
    sexes[places] = np.array([sex for _, sex in known.values()], "S1")[found]

    kept = images[:, 0] != b""
    manifest = Manifest(
        findings=np.array([finding["name"] for finding in label_set.findings]),
        exam_ids=exam_ids[kept],
        images=images[kept],
        labels=files.labels[rows[kept]],
        splits=np.array(SPLITS, "S10")[files.splits[rows[kept]]],
        ages=ages[kept],
        sexes=sexes[kept],
    )
    return manifest, int((~kept).sum())


def scoring_manifest(findings: Sequence[str], exams: Sequence[Mapping[str, Image]]) -> Manifest:
    keys = [[exam[view].sha256 if view in exam else "" for view in VIEWS] for exam in exams]
    return Manifest.unlabelled(findings, np.array(keys, KEY))


def image_paths(dataset: Dataset) -> Iterator[tuple[str, str]]:
    return (
        Image.objects.filter(exam__dataset=dataset).values_list("sha256", "path").iterator(50_000)
    )


def fill_cache(
    root: Path, recipe: Recipe, keys: Keys, paths: Iterator[tuple[str, str]]
) -> Iterator[float]:
    """Resize the images that the cache lacks, from (SHA-256, path) pairs. Yields the share done."""
    files = {sha256[:32].encode(): (sha256, path) for sha256, path in paths}

    def picture(key: bytes) -> PIL.Image.Image:
        sha256, path = files[key]
        return load_image(Image(sha256=sha256, path=path)).picture()

    return ImageCache(root, recipe.image_size).add_missing(keys[:, : recipe.view_count], picture)
