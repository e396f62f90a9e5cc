"""From cached bytes to the network's input, a whole batch at a time, on the device."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ml.backbones import centred
from ml.loading import Batch, Loader, to_device
from ml.recipes import Recipe


def standardise(images: Tensor) -> Tensor:
    """Zero mean and unit deviation for each image."""
    return functional.layer_norm(images.float(), images.shape[-2:])


def normalised(images: Tensor, recipe: Recipe) -> Tensor:
    return centred(images) if recipe.normalisation == "encoder" else standardise(images)


def draw_transforms(recipe: Recipe, count: int) -> Tensor:
    """For each image, the affine map from the patch to the cached image, both from -1 to 1."""

    def within(limit: float | Tensor, *shape: int) -> Tensor:
        return (torch.rand(count, *shape) * 2 - 1) * limit

    sides = recipe.image_size * (1 + within(recipe.stretch, 2)) * (1 + within(recipe.zoom, 1))
    # Zooming does not widen the crop's play: Yao et al. shift by a fixed number of pixels.
    play = torch.zeros_like(sides)
    if recipe.image_size > recipe.crop_size:
        play = (sides - recipe.crop_size).clamp(min=0) / 2
    offsets = within(play + recipe.shift, 2)
    angles = within(math.radians(recipe.rotation))
    cos, sin = angles.cos(), angles.sin()
    turn = torch.stack([cos, -sin, sin, cos], dim=1).view(count, 2, 2)

    patch = torch.eye(2).repeat(count, 1, 1) * recipe.crop_size / 2
    if recipe.flip:
        patch[:, 0, 0] *= torch.where(torch.rand(count) < 0.5, -1, 1)
    return turn @ torch.cat([patch, offsets[:, :, None]], dim=2) / (sides[:, :, None] / 2)


def training_input(batch: Batch, recipe: Recipe) -> Tensor:
    exams, views = batch.images.shape[:2]
    device = batch.images.device
    side = recipe.crop_size
    transforms = to_device(draw_transforms(recipe, exams * views), device)
    grid = functional.affine_grid(transforms, [exams * views, 1, side, side], align_corners=False)
    images = normalised(batch.images, recipe).flatten(0, 1)[:, None]
    patches = functional.grid_sample(images, grid, align_corners=False).view(
        exams, views, side, side
    )
    if views == 1:
        return patches
    dropped = torch.zeros(exams, views, dtype=torch.bool)
    dropped[:, 0] = torch.rand(exams) < recipe.frontal_noise
    as_noise = batch.missing | to_device(dropped, device)
    return torch.where(as_noise[:, :, None, None], torch.randn_like(patches), patches)


def scoring_input(batch: Batch, recipe: Recipe, loader: Loader) -> Tensor:
    """The central patch. A missing lateral's noise is seeded by the frontal, so scores repeat."""
    side = recipe.crop_size
    margin = (recipe.image_size - side) // 2
    patches = normalised(batch.images, recipe)[..., margin : margin + side, margin : margin + side]
    for exam, view in np.argwhere(loader.places[batch.rows] < 0):
        seed = int(loader.manifest.images[batch.rows[exam], 0], 16)
        noise = np.random.default_rng(seed).standard_normal((side, side), np.float32)
        patches[exam, view] = to_device(torch.from_numpy(noise), patches.device)
    return patches
