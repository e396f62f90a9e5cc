"""After the last epoch: choose the model, calibrate it, and score and evaluate it."""

import dataclasses
import platform
import shutil
from collections.abc import Callable
from importlib import metadata

import numpy as np

from ml.calibration import fit_calibration
from ml.checkpoints import load_weights
from ml.evaluation import evaluate
from ml.files import replacing
from ml.manifest import Manifest, Rows
from ml.predict import score_exams
from ml.run_folder import FORMAT, RunFolder, write_json
from ml.sampling import enriched_subset, held_out_rows, validation_rows
from ml.train import Trainer

# Enough to calibrate on, and to search for wrong labels in, without scoring millions.
VALIDATION_SCORED = 20_000
TRAINING_SCORED = 20_000
LIBRARIES = ("torch", "torchvision", "timm", "numpy", "scikit-learn")


def finish_run(trainer: Trainer, folder: RunFolder, progress: Callable[[float], None]) -> None:
    net, recipe, loader = trainer.net, trainer.recipe, trainer.loader
    manifest = loader.manifest
    chosen, *others = recipe.keep_best
    test = held_out_rows(manifest, recipe)
    unenriched = _sample(manifest, "validation", VALIDATION_SCORED)
    rows = np.unique(
        np.concatenate([test, unenriched, _sample(manifest, "train", TRAINING_SCORED)])
    )

    load_weights(folder.best(chosen), net)
    scores = score_exams(net, recipe, loader, rows, progress)
    calibration = fit_calibration(scores.at(unenriched).marginals, manifest.labels[unenriched])
    results = evaluate(scores.at(test), manifest, calibration)
    # Yao et al. report each metric from the checkpoint that was best at it on validation.
    for metric in others if len(test) else []:
        load_weights(folder.best(metric), net)
        own = evaluate(score_exams(net, recipe, loader, test), manifest, calibration)
        if metric in own["summary"]:
            results["summary"][metric] = own["summary"][metric]
    results["best_epoch"] = trainer.schedule.best_epoch[chosen] + 1
    results["short"] = {
        "validation": _short(
            manifest, validation_rows(manifest, recipe), recipe.validation_positives
        ),
        "test": _short(manifest, test, recipe.test_positives),
    }

    scores.save(folder.scores)
    with replacing(folder.predictions) as draft:
        calibrated = calibration.apply(scores.marginals).astype(np.float32)
        np.savez(draft, exam_ids=manifest.exam_ids[rows], probabilities=calibrated)
    with replacing(folder.weights) as draft:
        shutil.copyfile(folder.best(chosen), draft)
    model = {
        "format": FORMAT,
        "recipe": dataclasses.asdict(recipe),
        "findings": manifest.findings.tolist(),
        "order": trainer.order,
        "calibration": calibration._asdict(),
        "parameters": sum(weight.numel() for weight in net.parameters()),
        "versions": {"python": platform.python_version()}
        | {n: metadata.version(n) for n in LIBRARIES},
    }
    write_json(folder.model, model)
    write_json(folder.results, results)


def _sample(manifest: Manifest, split: str, size: int) -> Rows:
    return enriched_subset(manifest.labels, manifest.labelled(split), size, 0)


def _short(manifest: Manifest, rows: Rows, wanted: int) -> list[str]:
    """The findings that have fewer positives in a subset than the recipe asks for."""
    return manifest.findings[(manifest.labels[rows] == 1).sum(axis=0) < wanted].tolist()
