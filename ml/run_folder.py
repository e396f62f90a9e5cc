"""The files of one run. docs/training.md describes them."""

import dataclasses
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ml.calibration import Calibration
from ml.encoder_specs import EncoderSpec
from ml.errors import TrainingError
from ml.files import replacing
from ml.recipes import Recipe
from ml.results import RunResults

FORMAT = 1  # of every file in the folder; recipe.json and model.json state it


@dataclass(frozen=True)
class SavedModel:
    """What is needed beside the weights to score an exam."""

    recipe: Recipe
    findings: list[str]
    order: list[int]  # in which an LSTM head decodes the findings
    calibration: Calibration
    parameters: int
    versions: dict[str, str]
    encoder: EncoderSpec | None = None  # of a published encoder that the recipe cannot rebuild
    # Of a run on features:
    encoder_digest: str | None = None
    grid: int | None = None


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def recipe(self) -> Path:
        return self.path / "recipe.json"

    @property
    def manifest(self) -> Path:
        return self.path / "manifest.npz"

    @property
    def checkpoint(self) -> Path:
        return self.path / "checkpoint.safetensors"

    @property
    def model(self) -> Path:
        return self.path / "model.json"

    @property
    def weights(self) -> Path:
        return self.path / "weights.safetensors"

    @property
    def encoder(self) -> Path:
        """The frozen encoder of a run on features."""
        return self.path / "encoder.safetensors"

    @property
    def out_of_fold(self) -> Path:
        """Calibrated `Scores` of the training exams, each by a head that never saw its patient."""
        return self.path / "out-of-fold.npz"

    @property
    def scores(self) -> Path:
        return self.path / "scores.npz"

    @property
    def predictions(self) -> Path:
        return self.path / "predictions.npz"

    @property
    def results(self) -> Path:
        return self.path / "results.json"

    @property
    def events(self) -> Path:
        return self.path / "tensorboard"

    def best(self, metric: str) -> Path:
        return self.path / f"best-{metric}.safetensors"

    def model_files(self) -> list[Path]:
        """All that scoring needs."""
        frozen = [self.encoder] if self.read_model().recipe.uses_features else []
        return [self.weights, self.model, *frozen]

    def write_recipe(self, recipe: Recipe) -> None:
        _write_json(self.recipe, {"format": FORMAT, "settings": dataclasses.asdict(recipe)})

    def read_recipe(self) -> Recipe:
        return Recipe.from_json(_read_versioned(self.recipe)["settings"])

    def write_model(self, model: SavedModel) -> None:
        content = {"format": FORMAT, **dataclasses.asdict(model)}
        content["calibration"] = model.calibration._asdict()
        _write_json(self.model, content)

    def read_model(self) -> SavedModel:
        stored = _read_versioned(self.model)
        return SavedModel(
            recipe=Recipe.from_json(stored["recipe"]),
            findings=stored["findings"],
            order=stored["order"],
            calibration=Calibration(**stored["calibration"]),
            parameters=stored["parameters"],
            versions=stored["versions"],
            encoder=EncoderSpec(**stored["encoder"]) if stored.get("encoder") else None,
            encoder_digest=stored.get("encoder_digest"),
            grid=stored.get("grid"),
        )

    def write_results(self, results: RunResults) -> None:
        _write_json(self.results, results.to_json())

    def read_results(self) -> RunResults:
        return RunResults.from_json(json.loads(self.results.read_text()))


def _read_versioned(path: Path) -> dict[str, Any]:
    content = json.loads(path.read_text())
    if content["format"] > FORMAT:
        raise TrainingError("This run was saved by a later Readroom. Upgrade to use it.")
    return content


def _write_json(path: Path, content: Any) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(content, indent=1, allow_nan=False))
