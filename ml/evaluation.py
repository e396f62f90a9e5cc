"""The test results of a run, by finding and by subgroup."""

import numpy as np
from sklearn import metrics as sklearn_metrics

from ml.calibration import Calibration
from ml.manifest import Manifest
from ml.metrics import finding_aucs, mean_of_defined
from ml.results import Curve, Discrimination, FindingResults, Subgroup
from ml.roc import Truth, auc, auc_interval
from ml.scores import Floats, Scores

CURVE_POINTS = 200
CALIBRATION_BINS = 5
AGE_BANDS = {"under 40": (0, 40), "40 to 64": (40, 65), "65 and over": (65, 200)}


def describe_findings(
    scores: Scores, manifest: Manifest, calibration: Calibration
) -> list[FindingResults]:
    labels = manifest.labels[scores.rows]
    calibrated = calibration.apply(scores.marginals)
    findings = []
    for column, name in enumerate(manifest.findings.tolist()):
        known = labels[:, column] >= 0
        truth = labels[known, column] == 1
        measured = _discrimination(scores.marginals[known, column], truth)
        finding = FindingResults(name=name, **vars(measured))
        if len(truth) >= CALIBRATION_BINS:
            probabilities = calibrated[known, column]
            finding.brier = float(np.mean((probabilities - truth) ** 2))
            finding.reliability = _reliability(probabilities, truth)
        findings.append(finding)
    return findings


def describe_no_finding(scores: Scores, manifest: Manifest) -> Discrimination:
    labels = manifest.labels[scores.rows]
    is_normal = (labels == 0).all(axis=1)
    decided = is_normal | (labels == 1).any(axis=1)
    return _discrimination(scores.normal[decided], is_normal[decided])


def _discrimination(scores: Floats, truth: Truth) -> Discrimination:
    result = Discrimination(
        positives=int(truth.sum()), auc=auc(scores, truth), interval=auc_interval(scores, truth)
    )
    if result.auc is not None:
        false_rate, true_rate, _ = sklearn_metrics.roc_curve(truth, scores)
        precision, recall, _ = sklearn_metrics.precision_recall_curve(truth, scores)
        # Sensitivity equals specificity where the two rates add up to 1.
        result.equal_accuracy = float(np.interp(1, false_rate + true_rate, true_rate))
        result.average_precision = float(sklearn_metrics.average_precision_score(truth, scores))
        result.roc = _thinned(false_rate, true_rate)
        result.precision_recall = _thinned(recall[:-1], precision[:-1])
    return result


def _thinned(x: Floats, y: Floats) -> Curve:
    kept = np.unique(np.linspace(0, len(x) - 1, CURVE_POINTS).round().astype(int))
    return [x[kept].round(4).tolist(), y[kept].round(4).tolist()]


def _reliability(calibrated: Floats, truth: Truth) -> Curve:
    bins = np.array_split(np.argsort(calibrated), CALIBRATION_BINS)
    return [[float(values[part].mean()) for part in bins] for values in (calibrated, truth)]


def describe_subgroups(scores: Scores, manifest: Manifest) -> list[Subgroup]:
    sexes = manifest.sexes[scores.rows]
    groups = {"female": sexes == b"F", "male": sexes == b"M"}
    ages = manifest.ages[scores.rows]
    for name, (low, high) in AGE_BANDS.items():
        groups[f"age {name}"] = (ages >= low) & (ages < high)
    has_lateral = manifest.images[scores.rows, 1] != b""
    groups["with a lateral"] = has_lateral
    groups["without a lateral"] = ~has_lateral

    results = []
    for name, members in groups.items():
        if members.any():
            labels = manifest.labels[scores.rows[members]]
            aucs = finding_aucs(scores.marginals[members], labels)
            results.append(
                Subgroup(
                    name=name,
                    exams=int(members.sum()),
                    positives=(labels == 1).sum(axis=0).tolist(),
                    aucs=aucs,
                    auc=mean_of_defined(aucs),
                )
            )
    return results
