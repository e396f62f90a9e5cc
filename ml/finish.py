"""After the last epoch: choose the model, calibrate it, and score and evaluate it."""

import dataclasses
import platform
import shutil
from collections.abc import Callable
from importlib import metadata

import numpy as np

from ml.calibration import Calibration, fit_calibration
from ml.checkpoints import load_weights
from ml.evaluation import describe_findings, describe_no_finding, describe_subgroups
from ml.files import replacing
from ml.manifest import Manifest, Rows
from ml.metrics import summarise
from ml.predict import score_exams
from ml.results import RunResults, ShortFindings
from ml.run_folder import RunFolder, SavedModel
from ml.sampling import enriched_subset, held_out_rows, validation_rows
from ml.schedule import summary_epochs
from ml.scores import Scores
from ml.train import Trainer

# Enough to calibrate on, and to search for wrong labels in, without scoring millions.
VALIDATION_SCORED = 20_000
TRAINING_SCORED = 20_000
LIBRARIES = ("torch", "torchvision", "timm", "numpy", "scikit-learn")


def finish_run(trainer: Trainer, folder: RunFolder, progress: Callable[[float], None]) -> None:
    recipe = trainer.recipe
    manifest = trainer.loader.manifest
    chosen = recipe.keep_best[0]
    test = held_out_rows(manifest, recipe)
    unenriched = _sample(manifest, "validation", VALIDATION_SCORED)
    training = _sample(manifest, "train", TRAINING_SCORED)
    rows = np.unique(np.concatenate([test, unenriched, training]))

    load_weights(folder.best(chosen), trainer.net)
    scores = score_exams(trainer.net, recipe, trainer.loader, rows, progress)
    calibration = fit_calibration(scores.at(unenriched).marginals, manifest.labels[unenriched])
    results = _test_results(trainer, folder, scores.at(test), calibration)

    scores.save(folder.scores)
    with replacing(folder.predictions) as draft:
        calibrated = calibration.apply(scores.marginals).astype(np.float32)
        np.savez(draft, exam_ids=manifest.exam_ids[rows], probabilities=calibrated)
    with replacing(folder.weights) as draft:
        shutil.copyfile(folder.best(chosen), draft)
    versions = {"python": platform.python_version()}
    for library in LIBRARIES:
        versions[library] = metadata.version(library)
    model = SavedModel(
        recipe=recipe,
        findings=manifest.findings.tolist(),
        order=trainer.order,
        calibration=calibration,
        parameters=sum(weight.numel() for weight in trainer.net.parameters()),
        versions=versions,
    )
    folder.write_model(model)
    folder.write_results(results)


def _test_results(
    trainer: Trainer, folder: RunFolder, scores: Scores, calibration: Calibration
) -> RunResults:
    """`scores` are the chosen checkpoint's, on the test exams."""
    recipe = trainer.recipe
    manifest = trainer.loader.manifest
    labels = manifest.labels[scores.rows]
    best_epoch = trainer.schedule.best_epoch[recipe.keep_best[0]] + 1
    own_summary = summarise(scores, labels)

    # Yao et al. report each metric from the checkpoint that was best at it on validation.
    summary = dataclasses.replace(own_summary)
    epochs = summary_epochs(recipe, trainer.schedule.history)
    for metric, epoch in epochs.items():
        if epoch != best_epoch and len(labels):
            load_weights(folder.best(metric), trainer.net)
            other = score_exams(trainer.net, recipe, trainer.loader, scores.rows)
            setattr(summary, metric, summarise(other, labels).value_of(metric))

    validation = validation_rows(manifest, recipe)
    return RunResults(
        exams=len(labels),
        summary=summary,
        findings=describe_findings(scores, manifest, calibration),
        no_finding=describe_no_finding(scores, manifest),
        subgroups=describe_subgroups(scores, manifest),
        best_epoch=best_epoch,
        short=ShortFindings(
            validation=_short(manifest, validation, recipe.validation_positives),
            test=_short(manifest, scores.rows, recipe.test_positives),
        ),
        summary_epochs=epochs,
        saved_weights_summary=own_summary,
    )


def _sample(manifest: Manifest, split: str, size: int) -> Rows:
    return enriched_subset(manifest.labels, manifest.labelled(split), size, 0)


def _short(manifest: Manifest, rows: Rows, wanted: int) -> list[str]:
    return manifest.findings[(manifest.labels[rows] == 1).sum(axis=0) < wanted].tolist()
