"""After the last epoch: choose the model, calibrate it, and score and evaluate it."""

import dataclasses
import platform
import shutil
from collections.abc import Callable
from importlib import metadata

import numpy as np

from ml.calibration import Calibration, fit_calibration
from ml.checkpoints import load_weights
from ml.encoder_specs import EncoderSpec
from ml.evaluation import describe_findings, describe_no_finding, describe_subgroups
from ml.files import replacing
from ml.manifest import Manifest, Rows
from ml.metrics import summarise
from ml.predict import score_exams
from ml.recipes import Recipe
from ml.results import SUMMARY_METRICS, RunResults, ShortFindings
from ml.run_folder import RunFolder, SavedModel
from ml.sampling import ScoredRows, validation_rows
from ml.schedule import summary_epochs
from ml.scores import Scores
from ml.train import Trainer

LIBRARIES = ("torch", "torchvision", "timm", "numpy", "scikit-learn")


def finish_run(trainer: Trainer, folder: RunFolder, progress: Callable[[float], None]) -> None:
    recipe = trainer.recipe
    manifest = trainer.loader.manifest
    chosen = recipe.keep_best[0]
    rows = ScoredRows.of(manifest, recipe)

    load_weights(folder.best(chosen), trainer.net)
    scores = score_exams(trainer.net, recipe, trainer.loader, rows.all, progress)
    calibration = fit_calibration(
        scores.at(rows.validation).marginals, manifest.labels[rows.validation]
    )
    best_epoch = trainer.schedule.best_epoch[chosen] + 1
    results = describe_test(recipe, manifest, scores.at(rows.test), calibration, best_epoch)
    _use_each_metrics_checkpoint(results, trainer, folder, rows.test)

    save_scores(folder, manifest, scores, calibration)
    with replacing(folder.weights) as draft:
        shutil.copyfile(folder.best(chosen), draft)
    model = SavedModel(
        recipe=recipe,
        findings=manifest.findings.tolist(),
        order=trainer.order,
        calibration=calibration,
        parameters=sum(weight.numel() for weight in trainer.net.parameters()),
        versions=library_versions(trainer.net.spec),
        encoder=trainer.net.spec,
    )
    folder.write_model(model)
    folder.write_results(results)


def save_scores(
    folder: RunFolder, manifest: Manifest, scores: Scores, calibration: Calibration
) -> None:
    scores.save(folder.scores)
    with replacing(folder.predictions) as draft:
        calibrated = calibration.apply(scores.marginals).astype(np.float32)
        np.savez(draft, exam_ids=manifest.exam_ids[scores.rows], probabilities=calibrated)


def library_versions(encoder: EncoderSpec | None) -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for library in (*LIBRARIES, encoder.library) if encoder else LIBRARIES:
        versions[library] = metadata.version(library)
    return versions


def describe_test(
    recipe: Recipe, manifest: Manifest, scores: Scores, calibration: Calibration, best_epoch: int
) -> RunResults:
    """`scores` are the saved weights', on the test exams."""
    summary = summarise(scores, manifest.labels[scores.rows])
    validation = validation_rows(manifest, recipe)
    return RunResults(
        exams=len(scores.rows),
        summary=dataclasses.replace(summary),
        findings=describe_findings(scores, manifest, calibration),
        no_finding=describe_no_finding(scores, manifest),
        subgroups=describe_subgroups(scores, manifest),
        best_epoch=best_epoch,
        short=ShortFindings(
            validation=_short(manifest, validation, recipe.validation_positives),
            test=_short(manifest, scores.rows, recipe.test_positives),
        ),
        summary_epochs=dict.fromkeys(SUMMARY_METRICS, best_epoch),
        saved_weights_summary=summary,
    )


def _use_each_metrics_checkpoint(
    results: RunResults, trainer: Trainer, folder: RunFolder, test: Rows
) -> None:
    """Yao et al. report each metric from the checkpoint that was best at it on validation."""
    labels = trainer.loader.manifest.labels[test]
    results.summary_epochs = summary_epochs(trainer.recipe, trainer.schedule.history)
    for metric, epoch in results.summary_epochs.items():
        if epoch != results.best_epoch and len(test):
            load_weights(folder.best(metric), trainer.net)
            other = score_exams(trainer.net, trainer.recipe, trainer.loader, test)
            setattr(results.summary, metric, summarise(other, labels).value_of(metric))


def _short(manifest: Manifest, rows: Rows, wanted: int) -> list[str]:
    return manifest.findings[(manifest.labels[rows] == 1).sum(axis=0) < wanted].tolist()
