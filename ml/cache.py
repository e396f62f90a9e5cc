"""Resized images in memory-mapped shards, built once and shared by runs.

A shard is `NAME.pixels`, square 8-bit images back to back, and `NAME.keys.npy`, their keys. The
keys are written last, so a shard without them is unfinished and ignored.
"""

import contextlib
import os
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from ml.errors import TrainingError
from ml.files import replacing

KEY = "S32"  # the start of an image's SHA-256 in hexadecimal; empty for no image
# Each shard holds a file open while a run lasts, so millions of images must make only hundreds.
SHARD_IMAGES = 16_384
CHUNK = 128
ABANDONED_DRAFT_SECONDS = 600  # One that is in use grows with every chunk.
VERSION = 2  # Raise it when an image is decoded or resized differently.
FEATURES_VERSION = f"{VERSION}.1"  # Raise its second part when features are made differently.

Keys = NDArray[np.bytes_]


def cached_keys(root: Path) -> Keys:
    """Of every image that has been resized or encoded."""
    keys = [np.empty(0, KEY)]
    for listing in root.glob("*/[!.]*.keys.npy"):
        with contextlib.suppress(FileNotFoundError):
            keys.append(np.load(listing))
    return np.setdiff1d(np.concatenate(keys), [b""])


def erase_images(root: Path, keys: Keys) -> None:
    """Overwrite them in the caches of every size, and their features in those of every encoder."""
    delete_unused_shards(root)
    for kind, ending in (("resized", "pixels"), ("features", "rows")):
        for listing in root.glob(f"{kind}-*/[!.]*.keys.npy"):
            with contextlib.suppress(FileNotFoundError):  # The whole cache has just been deleted.
                _erase_from_shard(listing, _beside(listing, ending), keys)


def _erase_from_shard(listing: Path, shard: Path, keys: Keys) -> None:
    stored = np.load(listing)
    if len(places := np.flatnonzero(np.isin(stored, keys))):
        content = np.memmap(shard, np.uint8, "r+")
        content.reshape(len(stored), -1)[places] = 0
        content.flush()
        stored[places] = b""
        with replacing(listing) as draft:
            np.save(draft, stored)


def delete_unused_shards(root: Path) -> None:
    """Those of an earlier version, and what killed jobs left unfinished."""
    for kind, ending, version in (
        ("resized", "pixels", VERSION),
        ("features", "rows", FEATURES_VERSION),
    ):
        for folder in root.glob(f"{kind}-*"):
            if not folder.name.endswith(f"-v{version}"):
                shutil.rmtree(folder, ignore_errors=True)
        shards = root.glob(f"{kind}-*/[!.]*.{ending}")
        unlisted = [shard for shard in shards if not _beside(shard, "keys.npy").exists()]
        for draft in [*root.glob(f"{kind}-*/.*"), *unlisted]:
            with contextlib.suppress(FileNotFoundError):
                if time.time() - draft.stat().st_mtime > ABANDONED_DRAFT_SECONDS:
                    draft.unlink()


def _beside(file: Path, ending: str) -> Path:
    """The other file of its shard."""
    return file.with_name(f"{file.name.partition('.')[0]}.{ending}")


class ImageCache:
    def __init__(self, root: Path, size: int) -> None:
        self.folder = root / f"resized-{size}-v{VERSION}"
        self.size = size
        self._open()

    def missing(self, keys: Keys) -> Keys:
        return np.setdiff1d(keys[keys != b""], self._keys)

    def add_missing(self, keys: Keys, load: Callable[[bytes], PIL.Image.Image]) -> Iterator[float]:
        """Resize what is not here yet, in parallel. Yields the share done."""
        missing = self.missing(keys)

        def resized(key: bytes) -> bytes:
            side = (self.size, self.size)
            return load(key).resize(side, PIL.Image.Resampling.BILINEAR, reducing_gap=3).tobytes()

        with ThreadPoolExecutor(min(16, os.cpu_count() or 1)) as pool:
            for first in range(0, len(missing), SHARD_IMAGES):
                shard = missing[first : first + SHARD_IMAGES]
                name = uuid.uuid4().hex
                with replacing(self.folder / f"{name}.pixels") as draft, draft.open("wb") as file:
                    for start in range(0, len(shard), CHUNK):
                        yield (first + start) / len(missing)
                        file.writelines(pool.map(resized, shard[start : start + CHUNK]))
                with replacing(self.folder / f"{name}.keys.npy") as draft:
                    np.save(draft, shard)
        self._open()

    def locate(self, keys: Keys) -> NDArray[np.int64]:
        """Each key's place for `read`, or -1 for an empty key."""
        wanted = keys != b""
        if not np.isin(keys[wanted], self._keys).all():
            raise TrainingError(f"Images are missing from the cache in {self.folder}.")
        places = np.full(keys.shape, -1)
        order = np.argsort(self._keys)
        places[wanted] = order[np.searchsorted(self._keys, keys[wanted], sorter=order)]
        return places

    def read(self, places: NDArray[np.int64], into: NDArray[np.uint8]) -> None:
        for index, place in np.ndenumerate(places):
            if place < 0:
                into[index] = 0
            else:
                shard = np.searchsorted(self._starts, place, side="right") - 1
                into[index] = self._shards[shard][place - self._starts[shard]]

    def _open(self) -> None:
        paths = sorted(self.folder.glob("[!.]*.keys.npy"))
        keys = [np.load(path) for path in paths]
        self._keys = np.concatenate([np.empty(0, KEY), *keys])
        self._starts = np.cumsum([0, *map(len, keys)])
        self._shards = [
            np.memmap(_beside(path, "pixels"), np.uint8, "r").reshape(-1, self.size, self.size)
            for path in paths
        ]
