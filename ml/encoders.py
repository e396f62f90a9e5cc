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


def check_encoder(recipe: Recipe, with_weights: bool) -> None:
    """Raises what training would. `with_weights` is off where another machine will load them."""
    encoder, _ = build_encoder(recipe, initialise=with_weights)
    try:
        with torch.no_grad():
            encoder(torch.zeros(2, 1, recipe.crop_size, recipe.crop_size)).mean(dim=(2, 3))
    except Exception as error:  # Each network fails in its own way.
        raise TrainingError(f"{recipe.encoder} cannot be trained here ({_brief(error)}).") from None


def _brief(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error)[:200]}"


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


def _from_timm(recipe: Recipe, initialise: bool) -> tuple[nn.Module, int]:
    import timm

    name = recipe.encoder.removeprefix("timm/")
    if ":" in name or not timm.is_model(name):
        raise TrainingError(
            f"timm has no encoder named {name!r}. Try resnet18.a1_in1k or densenet121."
        )
    if recipe.weights == "pretrained":
        published = timm.list_pretrained(f"{name.partition('.')[0]}.*")
        if not published or ("." in name and name not in published):
            known = ", ".join(published) or "none for this encoder"
            raise TrainingError(f"timm has no pretrained weights named {name!r}. It has {known}.")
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
    except Exception as error:  # The hub's client, timm and torch each have their own.
        message = f"{name} could not be loaded ({_brief(error)})."
        if pretrained and not from_file:
            message += " Without internet access, set weights to a .safetensors file on the worker."
        raise TrainingError(message) from None
    try:
        with torch.no_grad():
            maps = encoder.eval()(torch.zeros(1, 1, recipe.crop_size, recipe.crop_size))
    except Exception as error:  # Each network fails in its own way.
        raise TrainingError(
            f"{name} cannot take a crop_size of {recipe.crop_size} ({_brief(error)})."
        ) from None
    if maps.ndim != 4 or maps.shape[2] != maps.shape[3]:
        raise TrainingError(f"{name} gives no feature maps. Choose a convolutional model.")
    stages = timm.models.group_parameters(encoder, encoder.group_matcher(coarse=True), True)
    for stage in sorted(stages)[: recipe.frozen_stages]:
        for weight in stages[stage]:
            weight.requires_grad = False
    return encoder.train(), maps.shape[1]
