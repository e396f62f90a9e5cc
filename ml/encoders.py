"""Networks from one grey image to feature maps."""

from pathlib import Path
from typing import Any

import torch
from torch import nn
from torchvision.models.densenet import DenseNet

from ml.errors import TrainingError
from ml.recipes import Recipe


def build_encoder(recipe: Recipe, initialise: bool) -> tuple[nn.Module, int]:
    """The encoder and its number of maps. `initialise` is off when saved weights will follow."""
    return _densenet(recipe) if recipe.encoder == "densenet" else _from_timm(recipe, initialise)


def _densenet(recipe: Recipe) -> tuple[nn.Module, int]:
    """DenseNet-BC: a stem of 2K maps, bottlenecks of 4K, and transitions that halve."""
    stem = 2 * recipe.growth
    whole = DenseNet(recipe.growth, recipe.blocks, stem)
    layers, maps = whole.features, whole.classifier.in_features
    layers.conv0 = nn.Conv2d(1, stem, kernel_size=7, stride=2, padding=3, bias=False)
    nn.init.kaiming_normal_(layers.conv0.weight)
    layers.add_module("relu5", nn.ReLU(inplace=True))
    if recipe.last_transition:
        halve = nn.Conv2d(maps, maps // 2, kernel_size=1, bias=False)
        layers.add_module("last_transition", nn.Sequential(halve, nn.AvgPool2d(2)))
        maps //= 2
    return layers, maps


def _from_timm(recipe: Recipe, initialise: bool) -> tuple[nn.Module, int]:
    import timm

    name = recipe.encoder.removeprefix("timm/")
    if ":" in name or not timm.is_model(name):
        raise TrainingError(
            f"timm has no model named {name!r}. Try resnet18.a1_in1k or densenet121."
        )
    pretrained = initialise and recipe.weights != "scratch"
    from_file = pretrained and recipe.weights != "pretrained"
    if from_file and not Path(recipe.weights).is_file():
        raise TrainingError(f"This worker has no file {recipe.weights}.")
    try:
        encoder: Any = timm.create_model(
            name,
            pretrained=pretrained,
            pretrained_cfg_overlay={"file": recipe.weights} if from_file else None,
            in_chans=1,
            num_classes=0,
            global_pool="",
        )
        with torch.no_grad():
            maps = encoder.eval()(torch.zeros(1, 1, recipe.crop_size, recipe.crop_size))
    except Exception as error:  # The hub's client, timm and torch each have their own.
        raise TrainingError(
            f"{name} could not be loaded ({type(error).__name__}: {str(error)[:200]}). Without "
            "internet access, set weights to a .safetensors file on the worker."
        ) from None
    if maps.ndim != 4 or maps.shape[2] != maps.shape[3]:
        raise TrainingError(f"{name} gives no feature maps. Choose a convolutional model.")
    stages = timm.models.group_parameters(encoder, encoder.group_matcher(coarse=True), True)
    for stage in sorted(stages)[: recipe.frozen_stages]:
        for weight in stages[stage]:
            weight.requires_grad = False
    return encoder.train(), maps.shape[1]
