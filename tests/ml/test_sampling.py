import numpy as np
import pytest

from ml.presets import preset_recipe
from ml.sampling import BatchPlan, enriched_subset
from tests.ml.toys import toy_manifest


def test_batches_hold_95_percent_abnormal_exams_of_the_training_split_only():
    manifest = toy_manifest((np.arange(1000) % 7 == 0)[:, None])
    rows = BatchPlan(manifest, preset_recipe("textray")).epoch(3)
    assert rows.shape == (150, 32)
    assert set(manifest.splits[rows.ravel()]) == {b"train"}
    assert manifest.labels[rows].mean() == pytest.approx(0.95, abs=0.015)


def test_a_subset_is_topped_up_with_what_there_is():
    labels = np.stack([np.arange(1000) < 60, np.arange(1000) >= 997], axis=1).astype(np.int8)
    assert labels[enriched_subset(labels, np.arange(1000), 100, 25)].sum(axis=0).tolist() == [25, 3]
