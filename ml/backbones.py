"""Published encoders, convolutional or transformer, from timm or transformers, behind one face."""

import inspect
import math
from typing import Any

import torch
from torch import Tensor, nn

from ml.encoder_sources import Source
from ml.encoder_specs import EncoderSpec
from ml.errors import TrainingError, brief

# A backbone is given (grey - MID_GREY) / GREY_SPREAD, for grey from 0 to 1. That is on the scale
# of a standardised image, so padding and noise mean to it what they mean to our own networks.
MID_GREY, GREY_SPREAD = 0.5, 0.25


def centred(pixels: Tensor) -> Tensor:
    """A backbone's input, from 8-bit pixels."""
    return (pixels / 255 - MID_GREY) / GREY_SPREAD


class Backbone(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, spec: EncoderSpec, network: nn.Module) -> None:
        super().__init__()
        self.spec = spec
        self.network: Any = network
        for name, values in (("mean", spec.mean), ("deviation", spec.deviation)):
            self.register_buffer(name, torch.tensor(values).view(-1, 1, 1), persistent=False)

    def forward(self, images: Tensor) -> Tensor:
        return self.layers(images)[-1]

    def layers(self, images: Tensor) -> list[Tensor]:
        """The maps after each stage or block: images x channels x height x width."""
        return self._layers((images * GREY_SPREAD + MID_GREY - self.mean) / self.deviation)

    def _layers(self, pixels: Tensor) -> list[Tensor]:
        raise NotImplementedError

    def stages(self) -> list[list[nn.Parameter]]:
        """The weights of the stem, then of each stage or block."""
        raise NotImplementedError


class TimmBackbone(Backbone):
    def _layers(self, pixels: Tensor) -> list[Tensor]:
        return self.network.forward_intermediates(pixels, norm=True, intermediates_only=True)

    def stages(self) -> list[list[nn.Parameter]]:
        return timm_stages(self.network)


class TransformersBackbone(Backbone):
    def _layers(self, pixels: Tensor) -> list[Tensor]:
        options = {"output_hidden_states": True}
        if "interpolate_pos_encoding" in inspect.signature(self.network.forward).parameters:
            options["interpolate_pos_encoding"] = True
        output = self.network(pixel_values=pixels, **options)
        states = [*output.hidden_states[1:-1], output.last_hidden_state]
        return [state if state.ndim == 4 else _as_maps(state) for state in states]

    def stages(self) -> list[list[nn.Parameter]]:
        lists = [part for part in self.network.modules() if isinstance(part, nn.ModuleList)]
        blocks = [list(block.parameters()) for block in lists[0]] if lists else []
        weights = list(self.network.parameters())
        first = [id(each) for each in weights].index(id(blocks[0][0])) if blocks else len(weights)
        return [weights[:first], *blocks]


def _as_maps(tokens: Tensor) -> Tensor:
    """The patches come last, after any class token and registers."""
    side = math.isqrt(tokens.shape[1])
    return tokens[:, -side * side :].transpose(1, 2).unflatten(2, (side, side))


def timm_stages(network: Any) -> list[list[nn.Parameter]]:
    import timm

    stages = timm.models.group_parameters(network, network.group_matcher(coarse=True), True)
    return [stages[number] for number in sorted(stages)]


def timm_network(source: Source, **options: Any) -> Any:
    import timm

    from_file = {"file": str(source.weights), "custom_load": False} if source.weights else None
    return timm.create_model(
        source.spec.architecture,
        pretrained=bool(source.weights),
        pretrained_cfg_overlay=from_file,
        **{**source.spec.options, "num_classes": 0, **options},
    )


def build_backbone(name: str, source: Source, side: int) -> Backbone:
    """In evaluation mode, and tried on images of this side. `name` is for messages."""
    try:
        backbone = (_from_timm if source.spec.library == "timm" else _from_transformers)(
            source, side
        )
    except TrainingError as error:
        raise TrainingError(f"{name} {error}") from None
    except Exception as error:  # timm, transformers and safetensors each have their own.
        raise TrainingError(f"{name} could not be loaded ({brief(error)}).") from None
    try:
        with torch.no_grad():
            backbone.eval()(torch.zeros(1, 1, side, side))
    except Exception as error:  # Each network fails in its own way.
        own = f" It was published for {source.spec.own_size}." if source.spec.own_size else ""
        raise TrainingError(
            f"{name} gives no feature maps for a crop_size of {side} ({brief(error)}).{own}"
        ) from None
    return backbone


def _from_timm(source: Source, side: int) -> Backbone:
    import timm

    own = timm.get_pretrained_cfg(source.spec.architecture)
    sized = {"img_size": side} if own and own.fixed_input_size else {}
    return TimmBackbone(source.spec, timm_network(source, **sized))


def _from_transformers(source: Source, side: int) -> Backbone:
    try:
        import transformers
    except ModuleNotFoundError:
        raise TrainingError("needs the transformers package. Install it on this machine.") from None

    spec = source.spec
    transformers.logging.disable_progress_bar()
    if spec.architecture not in transformers.CONFIG_MAPPING:
        raise TrainingError(
            f"is a {spec.architecture!r} model, which transformers does not contain. "
            "Code that comes with a model is never run."
        )
    if spec.architecture == "vit_mae":
        raise TrainingError("hides and shuffles its patches. Use timm's copy of it.")
    config = transformers.AutoConfig.for_model(spec.architecture, **spec.options)
    safely: dict[str, Any] = {"trust_remote_code": False, "dtype": torch.float32}
    missing: list[str] = []
    if source.weights:
        whole, report = transformers.AutoModel.from_pretrained(
            source.weights,
            config=config,
            use_safetensors=True,
            local_files_only=True,
            output_loading_info=True,
            **safely,
        )
        # A classifier is saved without the pooler, which gives no maps anyway.
        missing = [key for key in report["missing_keys"] if "pooler" not in key]
    else:
        whole = transformers.AutoModel.from_config(config, **safely)
    if missing:
        raise TrainingError(f"lacks {len(missing)} of its weights, such as {min(missing)}.")
    # Of a model of images and text, such as CLIP, only the half for images is used.
    return TransformersBackbone(spec, getattr(whole, "vision_model", whole))
