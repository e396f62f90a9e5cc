"""A real run of a few seconds on drawn images, started just as a worker starts one."""

import contextlib
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import PIL.Image

from common.refusal import Refusal
from ml.cache import KEY, ImageCache
from ml.events import Started
from ml.manifest import Manifest
from ml.recipes import Recipe
from ml.run_folder import RunFolder
from training.child import ml_events

EXAMS = 320
RECIPE = Recipe(
    views="frontal",
    growth=8,
    blocks=(1, 1),
    image_size=32,
    crop_size=32,
    rotation=5,
    epochs=6,
    learning_rate=0.02,
)
LOWEST_AUC = 0.9  # A working device reaches 1, and one that computes nonsense about 0.5.
LONGEST_SECONDS = 180


def train_briefly(environment: Mapping[str, str], processes: int = 1) -> str:
    """The device that it trained on. Raises Refusal unless the network learned."""
    deadline = time.monotonic() + LONGEST_SECONDS
    device = ""
    with tempfile.TemporaryDirectory() as name:
        folder = _draw_exams(Path(name))
        arguments = ["train", str(folder.path), "--cache", name]
        with contextlib.closing(ml_events(arguments, processes, environment)) as events:
            for event in events:
                if isinstance(event, Started):
                    device = event.device
                if time.monotonic() > deadline:
                    raise Refusal(f"A tiny run had not ended after {LONGEST_SECONDS} seconds.")
        auc = folder.read_results().summary.auc or 0
    if auc < LOWEST_AUC:
        raise Refusal(f"A tiny run ended, but did not learn an easy task: its AUC is {auc:.2f}.")
    return device


def _draw_exams(root: Path) -> RunFolder:
    """Noise, with a bright square in every other exam."""
    images = np.zeros((EXAMS, 2), KEY)
    images[:, 0] = [f"{number:032x}" for number in range(EXAMS)]
    manifest = Manifest.unlabelled(["square"], images)
    manifest.labels[:, 0] = np.arange(EXAMS) % 2
    manifest.splits[:] = np.resize([b"train"] * 3 + [b"validation", b"test"], EXAMS)

    def picture(key: bytes) -> PIL.Image.Image:
        number = int(key, 16)
        pixels = np.random.default_rng(number).integers(0, 100, (32, 32), np.uint8)
        if manifest.labels[number, 0]:
            pixels[8:20, 8:20] = 255
        return PIL.Image.fromarray(pixels)

    list(ImageCache(root, RECIPE.image_size).add_missing(images, picture))
    folder = RunFolder(root / "run")
    folder.write_recipe(RECIPE)
    manifest.save(folder.manifest)
    return folder
