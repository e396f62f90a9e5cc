"""A frozen encoder's features of each image, made once and shared by runs and datasets.

Each encoder and image size has a folder, with shards as in `ml.cache`: `NAME.rows` holds float16
vectors back to back, and `NAME.keys.npy` their keys. It also holds the encoder itself, so that all
its features come from the same weights, whatever a hub serves later.
"""

import contextlib
import dataclasses
import hashlib
import json
import shutil
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ml.cache import FEATURES_VERSION, KEY, Keys
from ml.encoder_specs import EncoderSpec
from ml.errors import TrainingError
from ml.files import replacing
from ml.recipes import Recipe
from ml.run_folder import SavedModel

DESCRIPTION = "encoder.json"
SHARD_SECONDS = 60  # the most work that a killed run loses
GONE = "Cached features were deleted while this run was using them. Resume it to make them again."

Features = NDArray[np.float16]


@dataclass(frozen=True)
class CachedEncoder:
    name: str
    image_size: int
    spec: EncoderSpec
    digest: str  # SHA-256 of its weights' file
    parameters: int
    channels: int
    grid: int  # Features are pooled in grid x grid regions.

    @property
    def width(self) -> int:
        return self.channels * self.grid**2


@dataclass(frozen=True)
class CacheSummary:
    name: str
    encoder: str
    image_size: int
    images: int
    bytes: int


class FeatureCache:
    def __init__(self, root: Path, recipe: Recipe) -> None:
        self.folder = root / f"features-{_fingerprint(recipe)}-v{FEATURES_VERSION}"
        self.weights = self.folder / "encoder.safetensors"
        self._open()

    @property
    def encoder(self) -> CachedEncoder | None:
        return _read_description(self.folder)

    def describe(self, encoder: CachedEncoder) -> None:
        """Call it once `weights` is written."""
        with replacing(self.folder / DESCRIPTION) as draft:
            draft.write_text(json.dumps(dataclasses.asdict(encoder)))

    @property
    def count(self) -> int:
        return _count(self._keys)

    @property
    def bytes(self) -> int:
        return _size(self.folder)

    def missing(self, keys: Keys) -> Keys:
        return np.setdiff1d(keys[keys != b""], self._keys)

    def add(self, batches: Iterator[tuple[Keys, Features]]) -> None:
        batch = next(batches, None)
        while batch:
            name, keys = uuid.uuid4().hex, []
            deadline = time.monotonic() + SHARD_SECONDS
            with replacing(self.folder / f"{name}.rows") as draft, draft.open("wb") as file:
                while batch:
                    keys.append(batch[0])
                    file.write(batch[1].tobytes())
                    batch = next(batches, None)
                    if time.monotonic() > deadline:
                        break
            with replacing(self.folder / f"{name}.keys.npy") as draft:
                np.save(draft, np.concatenate(keys))
        self._open()

    def read(self, keys: Keys, width: int) -> Features:
        """One row for each key. They are read and not mapped, which would count as memory."""
        found = np.searchsorted(self._keys, keys)
        if (found == len(self._keys)).any() or (self._keys[found] != keys).any():
            raise TrainingError(GONE)
        places = self._places[found]
        shards = np.searchsorted(self._starts, places, side="right") - 1
        features = np.zeros((len(keys), width), np.float16)
        for shard in np.unique(shards):
            with contextlib.suppress(FileNotFoundError), self._shards[shard].open("rb", 0) as file:
                for row in np.flatnonzero(shards == shard):
                    file.seek((places[row] - self._starts[shard]) * features[row].nbytes)
                    file.readinto(features[row].data)
        # Erasing overwrites with zeros, which no image's features begin with.
        if not features[:, :64].any(axis=1).all():
            raise TrainingError(GONE)
        return features

    def _open(self) -> None:
        listings = _listings(self.folder)
        self._shards = [path.with_suffix("").with_suffix(".rows") for path in listings]
        self._starts = np.cumsum([0, *map(len, listings.values())])
        keys = np.concatenate([np.empty(0, KEY), *listings.values()])
        self._places = np.argsort(keys, kind="stable")
        self._keys = keys[self._places]


def cache_of_model(root: Path, model: SavedModel) -> FeatureCache | None:
    """The cache whose features this model can score. One made anew may have other weights."""
    if not model.recipe.uses_features:
        return None
    cache = FeatureCache(root, model.recipe)
    return cache if cache.encoder and cache.encoder.digest == model.encoder_digest else None


def feature_caches(root: Path) -> list[CacheSummary]:
    summaries = []
    for folder in sorted(root.glob(f"features-*-v{FEATURES_VERSION}")):
        if encoder := _read_description(folder):
            images = _count(np.concatenate([np.empty(0, KEY), *_listings(folder).values()]))
            summaries.append(
                CacheSummary(folder.name, encoder.name, encoder.image_size, images, _size(folder))
            )
    return summaries


def delete_feature_cache(root: Path, name: str) -> None:
    for folder in root.glob("features-*"):
        if folder.name == name:
            shutil.rmtree(folder, ignore_errors=True)


def _fingerprint(recipe: Recipe) -> str:
    """A local encoder is known by its files too, since others may take their place."""
    parts: list[object] = [recipe.encoder, recipe.weights, recipe.image_size, recipe.normalisation]
    files = [Path(recipe.weights)] if recipe.weights.endswith(".safetensors") else []
    if (folder := Path(recipe.encoder)).is_absolute():
        with contextlib.suppress(OSError, ValueError):
            files += sorted([*folder.glob("*.json"), *folder.glob("*.safetensors")])
    for file in files:
        with contextlib.suppress(OSError, ValueError):
            parts.append([file.name, file.stat().st_size, file.stat().st_mtime_ns])
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def _read_description(folder: Path) -> CachedEncoder | None:
    try:
        stored = json.loads((folder / DESCRIPTION).read_text())
    except FileNotFoundError:
        return None
    return CachedEncoder(**stored | {"spec": EncoderSpec(**stored["spec"])})


def _listings(folder: Path) -> dict[Path, Keys]:
    listings = {}
    for path in sorted(folder.glob("[!.]*.keys.npy")):
        with contextlib.suppress(FileNotFoundError):
            listings[path] = np.load(path)
    return listings


def _count(keys: Keys) -> int:
    return len(np.unique(keys[keys != b""]))


def _size(folder: Path) -> int:
    total = 0
    for path in folder.glob("[!.]*"):
        with contextlib.suppress(FileNotFoundError):
            total += path.stat().st_size
    return total
