"""From images to features, by a frozen encoder."""

import hashlib
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ml.backbones import Backbone, build_backbone, centred
from ml.cache import ImageCache, Keys
from ml.checkpoints import load_weights, save_weights
from ml.encoder_sources import Source, find_encoder
from ml.encoder_specs import EncoderSpec
from ml.errors import TrainingError
from ml.feature_cache import CachedEncoder, FeatureCache, Features
from ml.foundation.precision import fast_products
from ml.recipes import Recipe

FINEST_GRID = 6
MOST_FEATURES = 32_768  # of one image. A wide encoder gets a coarser grid.
BATCH_PIXELS = {"cpu": 4 * 224**2, "cuda": 64 * 224**2}


class FrozenEncoder:
    def __init__(self, backbone: Backbone, side: int, device: torch.device) -> None:
        self.backbone = backbone.to(device)
        self.device = device
        self.batch_size = max(1, BATCH_PIXELS[device.type] // side**2)

    @classmethod
    def published(cls, recipe: Recipe, device: torch.device, with_weights: bool) -> "FrozenEncoder":
        source = find_encoder(recipe, with_weights)
        torch.manual_seed(0)  # Even an encoder without weights must be the same for all runs.
        backbone = build_backbone(recipe.encoder, source, recipe.image_size)
        return cls(backbone, recipe.image_size, device)

    @classmethod
    def saved(
        cls, recipe: Recipe, spec: EncoderSpec, weights: Path, device: torch.device
    ) -> "FrozenEncoder":
        backbone = build_backbone(recipe.encoder, Source(spec, None), recipe.image_size)
        load_weights(weights, backbone)
        return cls(backbone, recipe.image_size, device)

    @torch.no_grad()
    def regions(self, pixels: Tensor) -> Tensor:
        """Images x channels x grid x grid, from images x side x side of 8 bits.

        It is the mean of the deeper layers that have the last one's shape.
        """
        with fast_products(self.device):
            layers = self.backbone.layers(centred(pixels.to(self.device))[:, None])
        channels, side = layers[-1].shape[1:3]
        alike = [maps for maps in layers[len(layers) // 3 :] if maps.shape == layers[-1].shape]
        normalised = [functional.layer_norm(m.movedim(1, -1).float(), [channels]) for m in alike]
        grid = max(1, min(FINEST_GRID, side, math.isqrt(MOST_FEATURES // channels)))
        return functional.adaptive_avg_pool2d(torch.stack(normalised).mean(0).movedim(-1, 1), grid)

    def encode(self, images: ImageCache, keys: Keys) -> Iterator[tuple[Keys, Features]]:
        places = images.locate(keys)
        for start in range(0, len(keys), self.batch_size):
            batch = slice(start, start + self.batch_size)
            pixels = np.empty((len(places[batch]), images.size, images.size), np.uint8)
            images.read(places[batch], pixels)
            features = self.regions(torch.from_numpy(pixels)).flatten(1).half().cpu().numpy()
            if not np.isfinite(features).all():
                raise TrainingError("The encoder's features are not numbers. Check its weights.")
            yield keys[batch], features


def pin_encoder(cache: FeatureCache, recipe: Recipe, encoder: FrozenEncoder) -> CachedEncoder:
    """Makes it the one that fills this cache from now on."""
    side = recipe.image_size
    _, channels, grid, _ = encoder.regions(torch.zeros(1, side, side, dtype=torch.uint8)).shape
    save_weights(cache.weights, encoder.backbone)
    with cache.weights.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    pinned = CachedEncoder(
        name=recipe.encoder,
        image_size=side,
        spec=encoder.backbone.spec,
        digest=digest,
        parameters=sum(weight.numel() for weight in encoder.backbone.parameters()),
        channels=channels,
        grid=grid,
    )
    cache.describe(pinned)
    return pinned
