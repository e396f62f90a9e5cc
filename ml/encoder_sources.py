"""Finding an encoder by its name or folder. Only descriptions and safetensors are ever read."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ml.encoder_specs import EncoderSpec
from ml.errors import TrainingError, brief
from ml.recipes import Recipe

CONFIG, PREPROCESSOR, WEIGHTS = "config.json", "preprocessor_config.json", "model.safetensors"
WEIGHT_FILES = ["model*.safetensors", "model.safetensors.index.json"]
# With these, a description could have its library fetch code or open another file.
IGNORED_OPTIONS = {
    *("auto_map", "attn_implementation", "experts_implementation", "quantization_config"),
    *("transformers_weights", "backbone", "use_pretrained_backbone", "dtype", "torch_dtype"),
    *("pretrained", "pretrained_cfg", "pretrained_cfg_overlay", "checkpoint_path", "cache_dir"),
}
OFFLINE_ADVICE = "Without internet access, copy it to a folder on the worker and give that path."


@dataclass(frozen=True)
class Source:
    spec: EncoderSpec
    weights: Path | None  # a file for timm, a folder for transformers


def find_encoder(recipe: Recipe, with_weights: bool) -> Source:
    wanted = with_weights and recipe.weights != "scratch"
    if recipe.is_timm_name:
        return _timm_source(recipe, wanted)
    if Path(recipe.encoder).is_absolute():
        folder = Path(recipe.encoder)
        if not folder.is_dir():
            raise TrainingError(f"This worker has no folder {folder}.")
    else:
        folder = _download(recipe.encoder, [CONFIG, PREPROCESSOR, *(WEIGHT_FILES * wanted)])
    return _folder_source(recipe.encoder, folder, wanted)


def _timm_source(recipe: Recipe, with_weights: bool) -> Source:
    import timm

    name = recipe.encoder.removeprefix("timm/")
    if ":" in name or not timm.is_model(name):
        raise TrainingError(
            f"timm has no encoder named {name!r}. Try resnet18.a1_in1k or densenet121. "
            "A Hugging Face name has its owner in front, and a folder needs its full path."
        )
    published = timm.list_pretrained(f"{name.partition('.')[0]}.*")
    if recipe.weights == "pretrained" and (
        not published or ("." in name and name not in published)
    ):
        known = ", ".join(published) or "none for this encoder"
        raise TrainingError(f"timm has no pretrained weights named {name!r}. It has {known}.")
    try:
        own: Any = timm.get_pretrained_cfg(name) or timm.models.PretrainedCfg()
    except RuntimeError as error:
        raise TrainingError(f"{name} could not be loaded ({brief(error)}).") from None
    spec = EncoderSpec("timm", name, {}, list(own.mean), list(own.std), own.input_size[-1])
    if not with_weights:
        return Source(spec, None)
    if recipe.weights != "pretrained":
        if not Path(recipe.weights).is_file():
            raise TrainingError(f"This worker has no file {recipe.weights}.")
        return Source(spec, Path(recipe.weights))
    file = (own.hf_hub_filename or WEIGHTS).replace("pytorch_model.bin", WEIGHTS)
    weights = _download(own.hf_hub_id, [file]) / file if own.hf_hub_id else None
    if not (weights and weights.suffix == ".safetensors" and weights.exists()):
        raise TrainingError(_no_safetensors(name))
    return Source(spec, weights)


def _download(name: str, files: list[str]) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=files))
    except Exception as error:  # The hub's client and its HTTP library each have their own.
        raise TrainingError(
            f"{name} could not be downloaded ({brief(error)}). Check its name. {OFFLINE_ADVICE}"
        ) from None


def _folder_source(name: str, folder: Path, with_weights: bool) -> Source:
    config = _read(name, folder / CONFIG)
    try:
        if "model_type" in config:
            spec = _transformers_spec(config, _read(name, folder / PREPROCESSOR))
            weights = folder
        else:
            spec = _timm_spec(config)
            weights = folder / WEIGHTS
    except (
        KeyError,
        TypeError,
        IndexError,
        AttributeError,
        ValueError,
        ZeroDivisionError,
    ) as error:
        raise TrainingError(
            f"{name} is not described as timm or transformers saves a model ({brief(error)})."
        ) from None
    if with_weights and not (weights.exists() and any(folder.glob(WEIGHT_FILES[0]))):
        raise TrainingError(_no_safetensors(name))
    return Source(spec, weights if with_weights else None)


def _timm_spec(config: dict[str, Any]) -> EncoderSpec:
    own = config.get("pretrained_cfg", config)
    return EncoderSpec(
        library="timm",
        architecture=config["architecture"],
        options=_harmless(config.get("model_args", {})),
        mean=list(own["mean"]),
        deviation=list(own["std"]),
        own_size=own["input_size"][-1],
    )


def _transformers_spec(config: dict[str, Any], processor: dict[str, Any]) -> EncoderSpec:
    channels = config.get("vision_config", config).get("num_channels", 3)
    scale = 255 * (
        processor.get("rescale_factor", 1 / 255) if processor.get("do_rescale", 1) else 1
    )

    def by_channel(values: float | list[float]) -> list[float]:
        each = values if isinstance(values, list) else [values] * channels
        return [value / scale for value in each[:channels]]

    normalises = processor.get("do_normalize", True)
    size = processor.get("do_center_crop", True) and processor.get("crop_size")
    size = size or processor.get("size")
    options = _harmless(config)
    return EncoderSpec(
        library="transformers",
        architecture=options.pop("model_type"),
        options=options,
        mean=by_channel(processor["image_mean"] if normalises else 0),
        deviation=by_channel(processor["image_std"] if normalises else 1),
        own_size=(size.get("height") or size.get("shortest_edge"))
        if isinstance(size, dict)
        else size,
    )


def _harmless(options: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _harmless(value) if isinstance(value, dict) else value
        for key, value in options.items()
        if not key.startswith("_") and key not in IGNORED_OPTIONS
    }


def _read(name: str, path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise TrainingError(
            f"{name} has no {path.name}. An image encoder is published with one."
        ) from None
    except (OSError, ValueError):
        content = None
    if not isinstance(content, dict):
        raise TrainingError(f"The {path.name} of {name} cannot be read as a JSON object.")
    return content


def _no_safetensors(name: str) -> str:
    return (
        f"{name} has no {WEIGHTS}. Other kinds of weights can run code when they are opened, so "
        "they are never read. Convert them on a machine that holds no patient data."
    )
