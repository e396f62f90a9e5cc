"""Scoring exams with a finished run on features."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import safetensors.torch
import torch

from ml.cache import ImageCache
from ml.events import Emit, Scoring
from ml.feature_cache import Features, cache_of_model
from ml.foundation.encoding import FrozenEncoder
from ml.foundation.head import FeatureHead
from ml.foundation.ridge import chunks
from ml.manifest import Manifest, Rows
from ml.run_folder import RunFolder
from ml.scores import Floats, Scores


def score_from_features(
    folder: RunFolder,
    manifest: Manifest,
    images: Path,
    features: Path | None,
    heat: bool,
    device: torch.device,
    emit: Emit,
) -> tuple[Scores, Floats | None]:
    """`images` is a cache with those images whose features are not in the cache at `features`."""
    model = folder.read_model()
    recipe = model.recipe
    assert model.encoder and model.grid
    state = safetensors.torch.load_file(folder.weights)
    views, width, findings = state["weights"].shape
    head = FeatureHead(recipe, model.order, width)
    head.load_state_dict(state)

    exams, their_views = np.nonzero(manifest.images[:, :views] != b"")
    keys = manifest.images[exams, their_views]
    cache = cache_of_model(features, model) if features else None
    is_new = np.isin(keys, cache.missing(keys)) if cache else np.ones(len(keys), bool)

    def batches() -> Iterator[tuple[Rows, Features]]:
        if cache:
            for places in chunks(np.flatnonzero(~is_new), width):
                yield places, cache.read(keys[places], width)
        if len(new := np.flatnonzero(is_new)):
            assert model.encoder
            encoder = FrozenEncoder.saved(recipe, model.encoder, folder.encoder, device)
            for _, encoded in encoder.encode(ImageCache(images, recipe.image_size), keys[new]):
                yield new[: len(encoded)], encoded
                new = new[len(encoded) :]

    evidence = torch.zeros(len(manifest.images), findings)
    maps = torch.zeros(len(evidence) if heat else 0, findings, views, model.grid, model.grid)
    done = 0
    for places, values in batches():
        emit(Scoring(done / len(keys)))
        done += len(places)
        for view in range(views):
            own = their_views[places] == view
            rows, vectors = exams[places[own]], torch.from_numpy(values[own]).float()
            evidence[rows] += head.evidence(view, vectors)
            if heat:
                maps[rows, :, view] = head.heat(view, vectors, model.grid)
    scores = head.scores(np.arange(len(evidence)), evidence, manifest.labels)
    return scores, maps.numpy() if heat else None
