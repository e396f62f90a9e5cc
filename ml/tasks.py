"""What `python -m ml` does. Each reports through `emit`."""

import hashlib
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageOps
import torch
from torch.utils.tensorboard import SummaryWriter

from ml.cache import KEY, ImageCache
from ml.checkpoints import load_weights
from ml.devices import best_device
from ml.errors import TrainingError
from ml.events import Emit, Scoring
from ml.files import replacing
from ml.finish import finish_run
from ml.foundation.scoring import score_from_features
from ml.foundation.training import train_on_features
from ml.loading import Loader
from ml.manifest import Manifest
from ml.nets import Net
from ml.predict import heat_maps, score_exams
from ml.processes import process_group
from ml.recipes import Recipe
from ml.results import Epoch
from ml.run_folder import RunFolder
from ml.train import Trainer


def train(folder: RunFolder, cache: Path, emit: Emit) -> None:
    device = best_device()
    recipe = folder.read_recipe()
    if recipe.uses_features:
        train_on_features(folder, cache, device, emit)
        return
    if device.type == "cuda":
        torch.backends.cudnn.benchmark = True
    with process_group(device):
        trainer = Trainer(recipe, _loader(folder.manifest, cache, recipe, device))
        board = SummaryWriter(str(folder.events)) if trainer.rank == 0 else None
        for event in trainer.fit(folder):
            if board:
                emit(event)
                if isinstance(event, Epoch):
                    _write_events(board, event)
    if board:
        board.close()
        finish_run(trainer, folder, lambda share: emit(Scoring(share)))


def predict(
    folder: RunFolder,
    exams: Path,
    cache: Path,
    out: Path,
    heat: bool,
    emit: Emit,
    features: Path | None = None,
) -> None:
    """`features` is a cache whose features spare encoding those images again. It is only read."""
    model = folder.read_model()
    recipe = model.recipe
    device = best_device()
    if recipe.uses_features:
        manifest = Manifest.load(exams)
        scores, maps = score_from_features(folder, manifest, cache, features, heat, device, emit)
    else:
        net = Net(recipe, model.order, initialise=False, spec=model.encoder)
        load_weights(folder.weights, net)
        net = net.placed(device)
        loader = _loader(exams, cache, recipe, device)
        rows = np.arange(len(loader.places))
        scores = score_exams(net, recipe, loader, rows, lambda share: emit(Scoring(share)))
        maps = heat_maps(net, recipe, loader, rows) if heat else None
    arrays = {"probabilities": model.calibration.apply(scores.marginals)}
    if maps is not None:
        arrays["heat"] = maps
    with replacing(out) as draft:
        np.savez(draft, allow_pickle=False, **arrays)


def score_pictures(folder: RunFolder, pictures: Sequence[Path]) -> dict[str, float]:
    """One exam's probabilities by finding, from its frontal and perhaps its lateral."""
    model = folder.read_model()
    keys = [hashlib.sha256(path.read_bytes()).hexdigest()[:32].encode() for path in pictures]

    def picture(key: bytes) -> PIL.Image.Image:
        opened = PIL.Image.open(pictures[keys.index(key)])
        if opened.mode.startswith("I"):
            raise TrainingError("Give 8-bit pictures. `readroom predict` reads 16 bits and DICOM.")
        return PIL.ImageOps.exif_transpose(opened).convert("L")

    images = np.zeros((1, 2), KEY)
    images[0, : len(keys)] = keys
    manifest = Manifest.unlabelled(model.findings, images)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        list(ImageCache(scratch, model.recipe.image_size).add_missing(manifest.images, picture))
        manifest.save(scratch / "exam.npz")
        predict(folder, scratch / "exam.npz", scratch, scratch / "out.npz", False, lambda _: None)
        with np.load(scratch / "out.npz") as out:
            return dict(zip(model.findings, out["probabilities"][0].tolist(), strict=True))


def _loader(manifest: Path, cache: Path, recipe: Recipe, device: torch.device) -> Loader:
    images = ImageCache(cache, recipe.image_size)
    return Loader(Manifest.load(manifest), images, recipe.view_count, device)


def _write_events(board: SummaryWriter, epoch: Epoch) -> None:
    board.add_scalar("train/loss", epoch.loss, epoch.epoch)
    board.add_scalar("train/learning_rate", epoch.learning_rate, epoch.epoch)
    board.add_scalar("train/exams_per_second", epoch.exams_per_second, epoch.epoch)
    for name, value in vars(epoch.validation).items():
        if value is not None:
            board.add_scalar(f"validation/{name}", value, epoch.epoch)
    board.flush()
