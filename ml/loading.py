"""Batches from the image cache to the device, read ahead by threads."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ml.cache import ImageCache
from ml.manifest import Manifest, Rows

THREADS = 4


class Batch(NamedTuple):
    rows: Rows
    images: Tensor  # exams x views x side x side, uint8
    missing: Tensor  # exams x views
    labels: Tensor


def to_device(tensor: Tensor, device: torch.device) -> Tensor:
    """From pinned memory the copy does not make the host wait for the GPU."""
    pinned = tensor.pin_memory() if device.type == "cuda" else tensor
    return pinned.to(device, non_blocking=True)


class Loader:
    def __init__(
        self, manifest: Manifest, cache: ImageCache, views: int, device: torch.device
    ) -> None:
        self.manifest = manifest
        self.device = device
        self.places = cache.locate(manifest.images[:, :views])
        self._cache = cache

    def batches(self, planned: Iterable[Rows]) -> Iterator[Batch]:
        # Copying out of a memory map releases the interpreter lock, so threads are enough.
        with ThreadPoolExecutor(THREADS, initializer=self._use_own_gpu) as pool:
            ahead: deque[Future[Batch]] = deque()
            for rows in planned:
                ahead.append(pool.submit(self._read, rows))
                if len(ahead) > THREADS:
                    yield self._move(ahead.popleft().result())
            while ahead:
                yield self._move(ahead.popleft().result())

    def _use_own_gpu(self) -> None:
        """A new thread starts on the first GPU, where pinning would take up memory."""
        if self.device.type == "cuda" and self.device.index is not None:
            torch.cuda.set_device(self.device)

    def _read(self, rows: Rows) -> Batch:
        places = self.places[rows]
        side = self._cache.size
        pin = self.device.type == "cuda"
        images = torch.empty((*places.shape, side, side), dtype=torch.uint8, pin_memory=pin)
        self._cache.read(places, images.numpy())
        labels = self.manifest.labels[rows].astype(np.float32)
        return Batch(rows, images, torch.from_numpy(places < 0), torch.from_numpy(labels))

    def _move(self, batch: Batch) -> Batch:
        return Batch(batch.rows, *(to_device(tensor, self.device) for tensor in batch[1:]))
