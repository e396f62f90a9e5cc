"""Trying an encoder before a run starts."""

import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn

from ml.devices import best_device, mixed_precision
from ml.encoders import build_encoder
from ml.errors import TrainingError, brief
from ml.events import Checked
from ml.foundation.encoding import FrozenEncoder
from ml.recipes import Recipe


def check_encoder(recipe: Recipe, with_weights: bool) -> Checked | None:
    """Raises what training would. `with_weights` is off where another machine will load them.

    None if that machine's encoder is in a folder which this one lacks.
    """
    if (
        not with_weights
        and Path(recipe.encoder).is_absolute()
        and not Path(recipe.encoder).exists()
    ):
        return None
    device, side = best_device(), recipe.crop_size
    network: nn.Module
    if recipe.uses_features:
        frozen = FrozenEncoder.published(recipe, device, with_weights)
        network = frozen.backbone
        images = torch.zeros(frozen.batch_size, side, side, dtype=torch.uint8)
        seconds, features = _timed(recipe, frozen.regions, images)
        cached_bytes = features[0].half().nbytes
    else:
        network = build_encoder(recipe, initialise=with_weights)[0].to(device)
        with mixed_precision(device):
            seconds, _ = _timed(recipe, network, torch.zeros(2, 1, side, side, device=device))
        cached_bytes = 0
    spec = getattr(network, "spec", None)
    return Checked(
        parameters=sum(weight.numel() for weight in network.parameters()),
        seconds_per_image=seconds,
        bytes_per_image=cached_bytes,
        device=torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU",
        own_size=spec.own_size if spec else None,
    )


@torch.no_grad()
def _timed(
    recipe: Recipe, encode: Callable[[Tensor], Tensor], images: Tensor
) -> tuple[float, Tensor]:
    """Seconds for each image, on a second try: the first also prepares kernels."""
    try:
        encode(images).cpu()
        started = time.perf_counter()
        output = encode(images).cpu()
    except Exception as error:  # Each network fails in its own way.
        raise TrainingError(f"{recipe.encoder} cannot be trained here ({brief(error)}).") from None
    return (time.perf_counter() - started) / len(images), output
