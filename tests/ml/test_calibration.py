import numpy as np

from ml.calibration import fit_calibration


def test_calibration_undoes_inflated_scores():
    random = np.random.default_rng(0)
    true = 1 / (1 + np.exp(-random.normal(-2.5, 1.5, (20_000, 2))))
    inflated = 10 * true / (10 * true + 1 - true)
    calibration = fit_calibration(inflated, (random.random(true.shape) < true).astype(np.int8))
    assert np.abs(calibration.apply(inflated) - true).mean() < 0.01
