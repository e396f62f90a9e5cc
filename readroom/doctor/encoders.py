"""Whether the pretrained encoders load and run on this machine."""

import contextlib
import functools
from collections.abc import Iterator, Mapping, Sequence

from common.refusal import Refusal
from curation.suggestions.sources.configuration import sentence_encoder
from curation.suggestions.sources.encoder_process import EncoderProcess
from ml.errors import TrainingError
from ml.presets import preset_recipe
from ml.recipes import Recipe
from readroom.doctor.outcomes import Caution, Check, run_check
from training.encoder_trials import try_encoder

OFFLINE = {"HF_HUB_OFFLINE": "1"}
LONGEST_SECONDS = 1800  # A named encoder may be gigabytes, over a slow line.


def image_encoder_checks(named: Sequence[str]) -> Iterator[Check]:
    """The model hub is asked only for an encoder that someone has named."""
    if not named:
        yield run_check("Image encoder", _check_usual_encoder)
    for name in named:
        yield run_check(f"Image encoder {name}", functools.partial(_check_named_encoder, name))


def _check_usual_encoder() -> str:
    recipe = preset_recipe("foundation")
    try:
        return _try(recipe, OFFLINE)
    except Refusal:
        raise Caution(
            f"{recipe.encoder}, which the foundation preset uses, does not load from this "
            "machine's own files. The first run downloads it. To do that now, or to see what goes "
            f"wrong, run `readroom doctor --encoder {recipe.encoder}`. Without internet "
            "access, copy its folder here, and give that folder's path as a run's encoder."
        ) from None


def _check_named_encoder(name: str) -> str:
    try:
        return _try(preset_recipe("foundation").with_settings({"encoder": name}), {})
    except TrainingError as error:
        raise Refusal(str(error)) from None


def _try(recipe: Recipe, environment: Mapping[str, str]) -> str:
    checked = try_encoder(recipe, True, LONGEST_SECONDS, environment)
    if checked is None:
        raise Refusal("It had not loaded after half an hour. Check this machine's network.")
    return (
        f"{recipe.encoder} loads, and takes {checked.seconds_per_image:.2g} seconds an image "
        f"on: {checked.device}."
    )


def check_sentence_encoder() -> str | None:
    if not (name := sentence_encoder()):
        return None
    with contextlib.closing(EncoderProcess(name)) as encoder:
        [vector] = encoder.encode(["The lungs are clear."])
    return f"{name} loads, and gives {len(vector)} numbers for a sentence."
