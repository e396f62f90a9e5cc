from dataclasses import replace

import numpy as np
import pytest

from ml import tasks
from ml.earlier_results import name_checkpoints
from ml.results import Epoch
from ml.schedule import summary_epochs
from tests.ml.toys import TINY, toy_epoch, toy_run


def test_each_metric_is_credited_to_the_epoch_that_was_best_at_it():
    history = [toy_epoch(1, nll=3, auc=0.9), toy_epoch(2, nll=1, auc=0.7), toy_epoch(3, nll=2)]
    epochs = summary_epochs(replace(TINY, keep_best=("nll", "auc")), history)
    assert epochs == {"auc": 1, "nll": 2, "dice": 2, "pess": 2, "pcss": 2}


def test_results_keep_the_saved_weights_own_figures_beside_the_best_checkpoints(tmp_path):
    coins = np.random.default_rng(0).random((200, 2)) < 0.5
    recipe = replace(TINY, views="frontal", keep_best=("nll", "auc", "dice", "pess", "pcss"))
    folder, events = toy_run(tmp_path, "run", recipe, coins), []
    tasks.train(folder, tmp_path, events.append)
    results = folder.read_results()
    assert results.mixes_checkpoints
    assert results.summary != results.saved_weights_summary
    by_finding = np.mean([finding.auc for finding in results.findings])
    assert results.saved_weights_summary.auc == pytest.approx(by_finding)

    as_first_released = replace(results, summary_epochs={}, saved_weights_summary=None)
    name_checkpoints(as_first_released, folder, [e for e in events if isinstance(e, Epoch)])
    assert as_first_released == results
