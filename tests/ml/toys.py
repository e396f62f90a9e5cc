"""Tiny training problems with a known answer."""

import json

import numpy as np
import PIL.Image

from ml.cache import KEY, ImageCache
from ml.manifest import Manifest
from ml.recipes import Recipe
from ml.results import Epoch, Validation
from ml.run_folder import RunFolder

TINY = Recipe(
    growth=4, blocks=(1, 1), image_size=32, crop_size=32, epochs=4, learning_rate=0.02, lstm_size=16
)


def toy_manifest(labels):
    count = len(labels)
    return Manifest(
        findings=np.array([f"finding {number}" for number in range(labels.shape[1])]),
        exam_ids=np.arange(count),
        images=np.array([f"{number:032x}" for number in range(2 * count)], KEY).reshape(count, 2),
        labels=labels.astype(np.int8),
        splits=np.resize(np.array([b"train"] * 3 + [b"validation", b"test"]), count),
        ages=np.full(count, -1, np.int16),
        sexes=np.zeros(count, "S1"),
    )


def toy_epoch(number, **validation):
    figures = dict.fromkeys(["loss", "auc", "nll", "dice", "pess", "pcss"], 0.5) | validation
    return Epoch(number, 1.0, 0.001, 100.0, 0.0, Validation(**figures), 1.0)


def toy_run(root, name, recipe, labels, square_on_lateral=False):
    """Images of noise, perhaps with a square on the lateral where the first finding is present."""
    manifest, folder = toy_manifest(labels), RunFolder(root / name)

    def picture(key):
        exam, view = divmod(int(key, 16), 2)
        pixels = np.random.default_rng(int(key, 16)).integers(0, 100, (32, 32), np.uint8)
        if square_on_lateral and view == 1 and labels[exam, 0]:
            pixels[2:12, 2:12] = 255
        return PIL.Image.fromarray(pixels)

    list(ImageCache(root, recipe.image_size).add_missing(manifest.images, picture))
    folder.write_recipe(recipe)
    manifest.save(folder.manifest)
    return folder


def summary(folder):
    return json.loads(folder.results.read_text())["summary"]
