"""The `small-data` preset on Open-i: mean test AUC against the reference, with its interval."""

from benchmarks.open_i_training import OpenI, mean_auc  # isort: skip
import numpy as np

from ml.roc import auc

run, seconds, findings = OpenI().train("small-data")
exams = len(next(iter(findings.values()))[1])
resamples = np.random.default_rng(0).integers(0, exams, (1000, exams))
low, high = np.percentile([mean_auc(findings, rows) for rows in resamples], [2.5, 97.5])
for name, (scores, truth) in findings.items():
    print(f"{name:<28}{truth.sum():>4} positives, AUC {auc(scores, truth):.3f}")
print(f"Mean AUC {mean_auc(findings):.3f} ({low:.3f} to {high:.3f}) over {len(findings)} findings")
print(f"on {exams} test exams, after {seconds / 60:.1f} minutes of `train`")
