"""The files of one run. docs/training.md describes them."""

import dataclasses
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ml.errors import TrainingError
from ml.files import replacing
from ml.recipes import Recipe

FORMAT = 1  # of every file in the folder; recipe.json and model.json state it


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

    def write_recipe(self, recipe: Recipe) -> None:
        write_json(self.recipe, {"format": FORMAT, "settings": dataclasses.asdict(recipe)})

    def read_recipe(self) -> Recipe:
        return Recipe.from_json(_read_versioned(self.recipe)["settings"])

    def read_model(self) -> dict[str, Any]:
        return _read_versioned(self.model)


def _read_versioned(path: Path) -> dict[str, Any]:
    content = json.loads(path.read_text())
    if content["format"] > FORMAT:
        raise TrainingError("This run was saved by a later Readroom. Upgrade to use it.")
    return content


def write_json(path: Path, content: Any) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(content, indent=1, allow_nan=False))
