import numpy as np

from ml.roc import paired_test


def test_the_paired_test_rejects_two_equally_good_models_about_one_time_in_twenty():
    random, truth = np.random.default_rng(0), np.arange(200) < 60
    shared = random.normal(size=(500, 1, 200)) + truth
    pairs = shared + random.normal(size=(500, 2, 200))
    assert 0.03 <= np.mean([paired_test(*pair, truth).p < 0.05 for pair in pairs]) <= 0.075
