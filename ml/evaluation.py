"""The test results of a run, as plain data for `results.json`."""

from typing import Any

import numpy as np
from sklearn import metrics as sklearn_metrics

from ml.calibration import Calibration
from ml.manifest import Manifest
from ml.metrics import finding_aucs, mean_of_defined, summarise
from ml.roc import Truth, auc, auc_interval
from ml.scores import Floats, Scores

CURVE_POINTS = 200
CALIBRATION_BINS = 5
AGE_BANDS = {"under 40": (0, 40), "40 to 64": (40, 65), "65 and over": (65, 200)}


def evaluate(scores: Scores, manifest: Manifest, calibration: Calibration) -> dict[str, Any]:
    labels = manifest.labels[scores.rows]
    calibrated = calibration.apply(scores.marginals)
    findings = []
    for column, name in enumerate(manifest.findings.tolist()):
        known = labels[:, column] >= 0
        truth = labels[known, column] == 1
        measured = describe_finding(scores.marginals[known, column], truth)
        findings.append(
            {"name": name, **measured, **_reliability(calibrated[known, column], truth)}
        )
    decided = (labels == 1).any(axis=1) | (labels == 0).all(axis=1)
    return {
        "exams": len(labels),
        "summary": summarise(scores, labels),
        "findings": findings,
        "no_finding": describe_finding(scores.normal[decided], (labels[decided] == 0).all(axis=1)),
        "subgroups": _subgroups(scores, manifest),
    }


def describe_finding(scores: Floats, truth: Truth) -> dict[str, Any]:
    result: dict[str, Any] = {
        "positives": int(truth.sum()),
        "auc": auc(scores, truth),
        "interval": auc_interval(scores, truth),
        "equal_accuracy": None,
        "average_precision": None,
    }
    if result["auc"] is not None:
        false_rate, true_rate, _ = sklearn_metrics.roc_curve(truth, scores)
        precision, recall, _ = sklearn_metrics.precision_recall_curve(truth, scores)
        result.update(
            # Sensitivity equals specificity where the two rates add up to 1.
            equal_accuracy=float(np.interp(1, false_rate + true_rate, true_rate)),
            average_precision=float(sklearn_metrics.average_precision_score(truth, scores)),
            roc=_thinned(false_rate, true_rate),
            precision_recall=_thinned(recall[:-1], precision[:-1]),
        )
    return result


def _thinned(x: Floats, y: Floats) -> list[list[float]]:
    kept = np.unique(np.linspace(0, len(x) - 1, CURVE_POINTS).round().astype(int))
    return [x[kept].round(4).tolist(), y[kept].round(4).tolist()]


def _reliability(calibrated: Floats, truth: Truth) -> dict[str, Any]:
    if len(truth) < CALIBRATION_BINS:
        return {"brier": None}
    bins = np.array_split(np.argsort(calibrated), CALIBRATION_BINS)
    return {
        "brier": float(np.mean((calibrated - truth) ** 2)),
        "reliability": [
            [float(values[part].mean()) for part in bins] for values in (calibrated, truth)
        ],
    }


def _subgroups(scores: Scores, manifest: Manifest) -> list[dict[str, Any]]:
    ages, sexes = manifest.ages[scores.rows], manifest.sexes[scores.rows]
    has_lateral = manifest.images[scores.rows, 1] != b""
    groups = {
        "female": sexes == b"F",
        "male": sexes == b"M",
        **{f"age {name}": (ages >= low) & (ages < high) for name, (low, high) in AGE_BANDS.items()},
        "with a lateral": has_lateral,
        "without a lateral": ~has_lateral,
    }
    results = []
    for name, members in groups.items():
        if members.any():
            labels = manifest.labels[scores.rows[members]]
            aucs = finding_aucs(scores.marginals[members], labels)
            results.append(
                {
                    "name": name,
                    "exams": int(members.sum()),
                    "positives": (labels == 1).sum(axis=0).tolist(),
                    "aucs": aucs,
                    "auc": mean_of_defined(aucs),
                }
            )
    return results
