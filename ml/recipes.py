"""Every setting of a run. Importing this needs no torch."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ml.errors import TrainingError

METRICS = ("loss", "auc", "nll", "dice", "pess", "pcss")
DENSENET_SETTINGS = ("growth", "blocks", "last_transition")
LSTM_SETTINGS = ("lstm_size", "state_hidden", "label_order", "marginal_samples")
FEATURE_SETTINGS = (
    *("method", "views", "encoder", "weights", "head", *LSTM_SETTINGS, "image_size", "folds"),
    *("test_sample", "test_positives", "seed"),
)


def _setting(default: Any, meaning: str, allowed: tuple[Any, ...] = ()) -> Any:
    """`allowed` lists the choices of a text, or the lowest and highest value of a number."""
    return field(default=default, metadata={"meaning": meaning, "allowed": allowed})


@dataclass(frozen=True)
class Recipe:
    method: str = _setting(
        "end-to-end",
        "train the whole network, or only a head on a frozen encoder's cached features",
        ("end-to-end", "features"),
    )
    views: str = _setting("dual", "both views, or the frontal alone", ("dual", "frontal"))
    encoder: str = _setting(
        "densenet", "densenet, a timm or Hugging Face name, or the full path of a folder"
    )
    weights: str = _setting("scratch", "scratch, pretrained, or for timm a .safetensors file")
    normalisation: str = _setting(
        "per-image",
        "standardise each image, or scale pixels as the encoder's makers did",
        ("per-image", "encoder"),
    )
    frozen_stages: int = _setting(0, "early stages or blocks, stem first, left untrained", (0, 64))
    folds: int = _setting(5, "groups of patients in the head's cross-validation", (2, 20))
    growth: int = _setting(12, "DenseNet growth rate", (1, 128))
    blocks: tuple[int, ...] = _setting((2, 2, 3, 3), "layers in each dense block", (1, 64))
    last_transition: bool = _setting(False, "a transition after the last dense block too")
    head: str = _setting("independent", "how labels are predicted", ("independent", "lstm"))
    lstm_size: int = _setting(100, "LSTM state size", (1, 2048))
    state_hidden: int = _setting(128, "hidden layer of the LSTM's initial-state nets", (1, 8192))
    lstm_shortcut: bool = _setting(False, "the LSTM only corrects an independent head's logits")
    label_order: str = _setting(
        "rare-first", "the LSTM's order", ("rare-first", "common-first", "alphabetical")
    )
    marginal_samples: int = _setting(64, "sampled prefixes behind each LSTM marginal", (1, 4096))

    image_size: int = _setting(136, "side to which images are resized", (32, 2048))
    crop_size: int = _setting(128, "side of the patch that the network sees", (32, 2048))
    stretch: float = _setting(0.0, "each axis is scaled by up to this share", (0, 0.5))
    zoom: float = _setting(0.0, "both axes together are scaled by up to this share", (0, 0.5))
    rotation: float = _setting(0.0, "largest rotation, in degrees", (0, 180))
    shift: float = _setting(0.0, "largest shift beyond the random crop, in pixels", (0, 512))
    flip: bool = _setting(False, "mirror half of the images")
    frontal_noise: float = _setting(0.0, "share of frontals replaced by noise (dual only)", (0, 1))

    batch_size: int = _setting(32, "exams in a batch, over all GPUs", (2, 4096))
    abnormal_share: float = _setting(
        0.0, "abnormal share of a batch; 0 takes them as they come", (0, 1)
    )
    epochs: int = _setting(10, "most epochs", (1, 100_000))
    epoch_batches: int = _setting(0, "batches between validations; 0 is one pass", (0, 1_000_000))
    one_pass_at_most: bool = _setting(False, "shorten an epoch to one pass over a small dataset")
    loss: str = _setting(
        "plain", "cross-entropy, or Wang et al.'s weighting", ("plain", "weighted")
    )
    learning_rate: float = _setting(0.001, "Adam's first or peak rate", (1e-8, 1e6))
    adam_epsilon: float = _setting(1e-8, "Adam's epsilon", (1e-12, 1))
    weight_decay: float = _setting(0.0, "decoupled weight decay", (0, 1))
    schedule: str = _setting("one-cycle", "how the rate changes", ("one-cycle", "plateau"))
    plateau_epochs: int = _setting(1, "epochs without a better loss before a cut", (1, 100_000))
    plateau_factor: float = _setting(0.9, "what a cut multiplies the rate by", (0.01, 1))
    early_stop: int = _setting(
        0, "updates without improvement that end the run; 0: never", (0, 10**9)
    )
    keep_best: tuple[str, ...] = _setting(
        ("loss",), "validation metrics to keep a checkpoint for; the first is the model", METRICS
    )

    validation_sample: int = _setting(
        0, "random validation exams; with no top-up, 0 is all", (0, 10**9)
    )
    validation_positives: int = _setting(0, "top up to this many of each finding", (0, 10**9))
    test_sample: int = _setting(0, "random test exams; with no top-up, 0 is all", (0, 10**9))
    test_positives: int = _setting(0, "top up to this many of each finding", (0, 10**9))
    seed: int = _setting(0, "seeds weights, batches and augmentation", (0, 2**31))
    mixed_precision: bool = _setting(True, "train in 16 bits on a GPU that has them")
    compile: bool = _setting(False, "use torch.compile")

    def __post_init__(self) -> None:
        for setting in dataclasses.fields(self):
            _check(setting.name, getattr(self, setting.name), setting.metadata["allowed"])
        if self.crop_size > self.image_size:
            raise TrainingError("crop_size cannot be larger than image_size.")
        if self.encoder == "densenet":
            if self.uses_features or self.normalisation == "encoder":
                raise TrainingError(
                    "densenet has no pretrained weights. Try the encoder facebook/dinov2-small."
                )
            halvings = len(self.blocks) + (2 if self.last_transition else 1)
            smallest = 2**halvings
            if self.crop_size < smallest:
                raise TrainingError(f"These blocks need a crop_size of at least {smallest}.")
            if self.weights != "scratch" or self.frozen_stages:
                raise TrainingError(
                    "Pretrained or frozen weights need a timm encoder: densenet121."
                )
        elif not self.weights.endswith(".safetensors"):
            _check("weights", self.weights, ("scratch", "pretrained", "a .safetensors file"))
        elif not self.is_timm_name:
            raise TrainingError(
                "A weights file goes with a timm name. For another encoder, give its folder."
            )
        if self.uses_features and self.crop_size != self.image_size:
            raise TrainingError("Features are of the whole image: crop_size must be image_size.")
        if self.uses_features and self.normalisation != "encoder":
            raise TrainingError("Features need normalisation=encoder.")

    @property
    def uses_features(self) -> bool:
        return self.method == "features"

    @property
    def is_timm_name(self) -> bool:
        return self.encoder != "densenet" and _is_timm_name(self.encoder)

    def settings_in_use(self) -> list[str]:
        """The names of the settings that make a difference to this recipe."""
        names = [setting.name for setting in dataclasses.fields(self)]
        unused = set(names) - set(FEATURE_SETTINGS) if self.uses_features else {"folds"}
        if self.encoder != "densenet":
            unused.update(DENSENET_SETTINGS)
        if self.head != "lstm":
            unused.update(LSTM_SETTINGS, ["lstm_shortcut"])
        return [name for name in names if name not in unused]

    @property
    def view_count(self) -> int:
        return 2 if self.views == "dual" else 1

    def with_settings(self, typed: Mapping[str, str]) -> "Recipe":
        """This recipe with settings as a person types them: {"blocks": "2,2,3"}."""
        current = dataclasses.asdict(self)
        changes = {}
        for key, text in typed.items():
            name = key.strip().lower().replace("-", "_")
            if name not in current:
                raise TrainingError(
                    f"There is no setting {key!r}. Choose from: {', '.join(current)}."
                )
            changes[name] = _parse(name, text.strip(), current[name])
        if not _is_timm_name(changes.get("encoder", "")):
            changes.setdefault("normalisation", "encoder")
        if changes.get("method", self.method) == "features":
            # Features are of the whole image, so one size sets both.
            side = changes.get("image_size", changes.get("crop_size", self.image_size))
            changes = {"image_size": side, "crop_size": side, "normalisation": "encoder"} | changes
        return dataclasses.replace(self, **changes)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Recipe":
        values: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in stored.items()
        }
        return cls(**values)


def _is_timm_name(encoder: str) -> bool:
    """Rather than Hugging Face's OWNER/NAME, or a folder."""
    return "/" not in encoder.removeprefix("timm/")


def _parse(name: str, text: str, current: Any) -> Any:
    try:
        if isinstance(current, tuple):
            return tuple(_parse(name, part.strip(), current[0]) for part in text.split(","))
        if isinstance(current, bool):
            return {"true": True, "yes": True, "false": False, "no": False}[text.lower()]
        return type(current)(text)
    except (ValueError, KeyError):
        wanted = {bool: "true or false", int: "a whole number", float: "a number"}[type(current)]
        raise TrainingError(f"{name} takes {wanted}, not {text!r}.") from None


def _check(name: str, value: Any, allowed: tuple[Any, ...]) -> None:
    if isinstance(value, tuple):
        for part in value:
            _check(name, part, allowed)
    elif isinstance(value, str):
        if allowed and value not in allowed:
            raise TrainingError(f"{name} cannot be {value!r}. Choose from: {', '.join(allowed)}.")
    elif allowed and not allowed[0] <= value <= allowed[1]:
        raise TrainingError(f"{name} must be from {allowed[0]:g} to {allowed[1]:g}, not {value}.")
