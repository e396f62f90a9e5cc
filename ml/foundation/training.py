"""A run on features, from its manifest to its results."""

import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ml.cache import ImageCache, Keys
from ml.calibration import Calibration, fit_calibration
from ml.checkpoints import save_weights
from ml.errors import TrainingError
from ml.events import Emit, Extracting, Fitting, Scoring, Started
from ml.feature_cache import CachedEncoder, FeatureCache, Features
from ml.files import replacing
from ml.finish import describe_test, library_versions, save_scores
from ml.foundation.basis import Layout
from ml.foundation.encoding import FrozenEncoder, pin_encoder
from ml.foundation.fitting import Fit, ReadFeatures, fit_head
from ml.foundation.head import FeatureHead
from ml.foundation.ridge import chunks
from ml.manifest import Manifest, Rows
from ml.metrics import finding_aucs, mean_of_defined, summarise
from ml.nets import decoding_order
from ml.recipes import Recipe
from ml.results import CrossValidation, Epoch, Validation
from ml.run_folder import RunFolder, SavedModel
from ml.sampling import ScoredRows, images_in_use
from ml.scores import Scores

REPORT_SECONDS = 1


def train_on_features(folder: RunFolder, root: Path, device: torch.device, emit: Emit) -> None:
    recipe = folder.read_recipe()
    manifest = Manifest.load(folder.manifest)
    for split in ("train", "validation"):
        if not len(manifest.labelled(split)):
            raise TrainingError(f"The {split} split has no labelled exam with a frontal image.")
    emit(Started([], torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU"))
    wanted = ScoredRows.of(manifest, recipe)
    needed = images_in_use(manifest, recipe)
    cache = FeatureCache(root, recipe)
    encoder = _extract(recipe, cache, root, needed, device, emit)
    _link(cache.weights, folder.encoder)

    def read(keys: Keys) -> Tensor:
        return torch.from_numpy(cache.read(keys, encoder.width)).float()

    started = time.perf_counter()
    order = decoding_order(manifest, recipe)
    layout = Layout(encoder.channels, encoder.grid)
    fit = fit_head(recipe, manifest, order, read, layout, lambda share: emit(Fitting(share)))
    scores = _score(fit.head, manifest, wanted.all, read, emit)
    labels = manifest.labels[fit.rows]
    # An LSTM has learnt from every fold, so the out-of-fold scores are taken before it.
    out_of_fold = fit.head.scores(fit.rows, fit.evidence, labels, with_lstm=False)
    validation = scores.at(wanted.validation)
    emit(_as_epoch(manifest, out_of_fold, validation, time.perf_counter() - started))

    places = np.searchsorted(fit.rows, wanted.training)
    training = fit.head.scores(wanted.training, fit.evidence[places], labels[places])
    calibration = _calibrate(manifest, training, validation)
    results = describe_test(recipe, manifest, scores.at(wanted.test), calibration, best_epoch=1)
    results.cross_validation = _describe_folds(fit, out_of_fold, manifest)
    save_scores(folder, manifest, scores, calibration)
    out_of_fold.save(folder.out_of_fold)
    save_weights(folder.weights, fit.head)
    model = SavedModel(
        recipe=recipe,
        findings=manifest.findings.tolist(),
        order=order,
        calibration=calibration,
        parameters=encoder.parameters
        + sum(each.numel() for each in fit.head.state_dict().values()),
        versions=library_versions(encoder.spec),
        encoder=encoder.spec,
        encoder_digest=encoder.digest,
        grid=encoder.grid,
    )
    folder.write_model(model)
    folder.write_results(results)


def _extract(
    recipe: Recipe, cache: FeatureCache, root: Path, keys: Keys, device: torch.device, emit: Emit
) -> CachedEncoder:
    missing = cache.missing(keys)
    pinned = cache.encoder
    if pinned and not len(missing):
        return pinned
    emit(Extracting(0, len(missing)))
    if pinned:
        encoder = FrozenEncoder.saved(recipe, pinned.spec, cache.weights, device)
    else:
        encoder = FrozenEncoder.published(recipe, device, with_weights=True)
        pinned = pin_encoder(cache, recipe, encoder)

    def reported() -> Iterator[tuple[Keys, Features]]:
        done, last = 0, time.monotonic()
        for batch in encoder.encode(ImageCache(root, recipe.image_size), missing):
            yield batch
            done += len(batch[0])
            if done == len(missing) or time.monotonic() - last > REPORT_SECONDS:
                last = time.monotonic()
                emit(Extracting(done, len(missing)))

    cache.add(reported())
    return pinned


def _link(source: Path, target: Path) -> None:
    """A link takes no space, and lets the run outlive the cache."""
    with replacing(target) as draft:
        try:
            os.link(source, draft)
        except OSError:  # The cache is on another disk.
            shutil.copyfile(source, draft)


def _score(
    head: FeatureHead, manifest: Manifest, rows: Rows, read: ReadFeatures, emit: Emit
) -> Scores:
    views, width, findings = head.weights.shape
    evidence = torch.zeros(len(rows), findings)
    for places in chunks(np.arange(len(rows)), width):
        emit(Scoring(places[0] / len(rows)))
        for view in range(views):
            having = places[manifest.images[rows[places], view] != b""]
            evidence[having] += head.evidence(view, read(manifest.images[rows[having], view]))
    return head.scores(rows, evidence, manifest.labels[rows])


def _calibrate(manifest: Manifest, *unseen: Scores) -> Calibration:
    """Out-of-fold evidence is as good for this as the validation split's, and far more."""
    rows = np.concatenate([scores.rows for scores in unseen])
    marginals = np.concatenate([scores.marginals for scores in unseen])
    return fit_calibration(marginals, manifest.labels[rows])


def _as_epoch(manifest: Manifest, training: Scores, validation: Scores, seconds: float) -> Epoch:
    """The fit is a run's only epoch. Its training loss is out of fold."""

    def loss(scores: Scores) -> float:
        return float(scores.entropies.sum() / (manifest.labels[scores.rows] >= 0).sum())

    summary = summarise(validation, manifest.labels[validation.rows])
    return Epoch(
        epoch=1,
        loss=loss(training),
        learning_rate=0.0,
        exams_per_second=len(training.rows) / seconds,
        waiting_share=0.0,
        validation=Validation(loss=loss(validation), **vars(summary)),
        seconds=seconds,
    )


def _describe_folds(fit: Fit, out_of_fold: Scores, manifest: Manifest) -> CrossValidation:
    auc = mean_of_defined(finding_aucs(out_of_fold.marginals, manifest.labels[fit.rows]))
    return CrossValidation(fit.folds, len(fit.rows), auc, fit.penalty)
