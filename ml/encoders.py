"""Networks from one grey image to feature maps, for training from end to end."""

import torch
from torch import nn
from torchvision.models.densenet import DenseNet

from ml.backbones import Backbone, build_backbone, timm_network, timm_stages
from ml.encoder_sources import Source, find_encoder
from ml.encoder_specs import EncoderSpec
from ml.recipes import Recipe


def build_encoder(
    recipe: Recipe, initialise: bool, spec: EncoderSpec | None = None
) -> tuple[nn.Module, int]:
    """The encoder and its number of maps. `initialise` is off when saved weights will follow.

    With a saved model's `spec`, neither the hub nor the encoder's folder is needed.
    """
    if recipe.encoder == "densenet":
        return _densenet(recipe)
    source = Source(spec, None) if spec else find_encoder(recipe, with_weights=initialise)
    encoder = None
    if recipe.is_timm_name and recipe.normalisation == "per-image":
        encoder = _grey_convolutions(recipe, source)
    if encoder is None:
        encoder = build_backbone(recipe.encoder, source, recipe.crop_size)
    maps = encoder(torch.zeros(1, 1, recipe.crop_size, recipe.crop_size))
    # Several GPUs wait for every trained weight's gradient, so those that get none are frozen.
    maps.sum().backward()
    for weight in encoder.parameters():
        weight.requires_grad = weight.grad is not None
    encoder.zero_grad()
    stages = encoder.stages() if isinstance(encoder, Backbone) else timm_stages(encoder)
    for stage in stages[: recipe.frozen_stages]:
        for weight in stage:
            weight.requires_grad = False
    return encoder.train(), maps.shape[1]


def _densenet(recipe: Recipe) -> tuple[nn.Module, int]:
    """DenseNet-BC: a stem of 2K maps, bottlenecks of 4K, and transitions that halve."""
    stem = 2 * recipe.growth
    whole = DenseNet(recipe.growth, recipe.blocks, stem)
    layers = whole.features
    maps = whole.classifier.in_features
    layers.conv0 = nn.Conv2d(1, stem, kernel_size=7, stride=2, padding=3, bias=False)
    nn.init.kaiming_normal_(layers.conv0.weight)
    layers.add_module("relu5", nn.ReLU(inplace=True))
    if recipe.last_transition:
        halve = nn.Conv2d(maps, maps // 2, kernel_size=1, bias=False)
        layers.add_module("last_transition", nn.Sequential(halve, nn.AvgPool2d(2)))
        maps //= 2
    return layers, maps


def _grey_convolutions(recipe: Recipe, source: Source) -> nn.Module | None:
    """A timm network with its colour channels summed into one. None unless it gives maps."""
    try:
        encoder = timm_network(source, in_chans=1, global_pool="").eval()
        with torch.no_grad():
            maps = encoder(torch.zeros(1, 1, recipe.crop_size, recipe.crop_size))
    except Exception:  # As a backbone it either works, or fails with a message that says why.
        return None
    return encoder if maps.ndim == 4 and maps.shape[2] == maps.shape[3] else None
