"""What the worker prepares for `python -m ml`: a manifest, and the images that it names."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import PIL.Image
from django.conf import settings

from accounts.models import Dataset
from corpus.exam_facts import SEXES, facts_of
from corpus.images import VIEWS, load_image
from corpus.links import SPLITS, places_in
from corpus.models import BEST_FIRST, Image
from curation.cohorts import members
from curation.cohorts.models import Cohort
from curation.labels.label_files import LabelFiles
from curation.models import LabelSet
from ml.cache import KEY, ImageCache, Keys
from ml.feature_cache import FeatureCache
from ml.manifest import Manifest, Rows
from ml.recipes import Recipe


def cache_root() -> Path:
    return settings.READROOM_HOME / "cache"


def chosen_rows(label_set: LabelSet, cohort: Cohort | None) -> tuple[LabelFiles, Rows]:
    """The rows of the exams that the set includes, and that are in the cohort if there is one."""
    files = LabelFiles.load(label_set.folder)
    chosen = files.included
    if cohort:
        chosen &= np.isin(files.exam_ids, members.exam_ids(cohort))
    return files, np.flatnonzero(chosen)


def training_manifest(label_set: LabelSet, cohort: Cohort | None = None) -> tuple[Manifest, int]:
    """The chosen exams that have a frontal image, and the number that have none."""
    files, rows = chosen_rows(label_set, cohort)
    exam_ids = files.exam_ids[rows]
    images = np.zeros((len(rows), len(VIEWS)), KEY)
    for column, view in enumerate(VIEWS):
        # The best comes last, so that the dict ends up with it.
        stored = Image.objects.filter(exam__dataset=label_set.dataset, view=view)
        stored = stored.order_by(*BEST_FIRST).reverse()
        first = dict(stored.values_list("exam", "sha256").iterator(50_000))
        places, found = places_in(exam_ids, np.fromiter(first, np.int64))
        images[places, column] = np.array(list(first.values()), KEY)[found]

    kept = images[:, 0] != b""
    facts = facts_of(exam_ids[kept])
    kept &= np.isin(exam_ids, facts.ids)  # A patient may have been removed since.
    manifest = Manifest(
        findings=np.array([finding["name"] for finding in label_set.findings]),
        exam_ids=exam_ids[kept],
        images=images[kept],
        labels=files.labels[rows[kept]],
        splits=np.array(SPLITS, "S10")[files.splits[rows[kept]]],
        ages=facts.ages,
        sexes=np.array(SEXES, "S1")[facts.sexes],
        patients=facts.patients,
    )
    return manifest, int((~kept).sum())


def scoring_manifest(findings: Sequence[str], exams: Sequence[Mapping[str, Image]]) -> Manifest:
    keys = [[exam[view].sha256 if view in exam else "" for view in VIEWS] for exam in exams]
    return Manifest.unlabelled(findings, np.array(keys, KEY))


def image_paths(dataset: Dataset) -> Iterator[tuple[str, str]]:
    images = Image.objects.filter(exam__dataset=dataset)
    return images.values_list("sha256", "path").iterator(50_000)


def fill_cache(
    root: Path,
    recipe: Recipe,
    keys: Keys,
    paths: Iterator[tuple[str, str]],
    features: FeatureCache | None = None,
) -> Iterator[float]:
    """Resize the images that the cache lacks, from (SHA-256, path) pairs. Yields the share done.

    An image that has `features` is not needed.
    """
    keys = keys[:, : recipe.view_count]
    if features:
        keys = features.missing(keys)
    if not keys.size:
        return iter(())
    files = {sha256[:32].encode(): (sha256, path) for sha256, path in paths}

    def picture(key: bytes) -> PIL.Image.Image:
        sha256, path = files[key]
        return load_image(Image(sha256=sha256, path=path)).picture()

    return ImageCache(root, recipe.image_size).add_missing(keys, picture)
