import itertools
from dataclasses import asdict, replace

import numpy as np
import pytest
import torch
from sklearn.metrics import roc_auc_score

from ml import metrics
from ml.augment import draw_transforms
from ml.calibration import fit_calibration
from ml.errors import TrainingError
from ml.heads import LstmHead
from ml.loss import cross_entropies, mean_loss
from ml.nets import Net
from ml.presets import preset_recipe
from ml.recipes import Recipe
from ml.roc import paired_test
from ml.sampling import BatchPlan, enriched_subset
from ml.schedule import Schedule
from tests.ml.toys import toy_epoch, toy_manifest


def parameters(module):
    return sum(weight.numel() for weight in module.parameters())


def test_textray_holds_the_papers_numbers():
    paper = {
        **{"views": "dual", "growth": 32, "blocks": (6, 12, 24, 16), "head": "independent"},
        **{"image_size": 330, "crop_size": 299, "stretch": 0.09, "rotation": 9, "flip": True},
        **{"frontal_noise": 0.05, "batch_size": 32, "abnormal_share": 0.95, "loss": "plain"},
        **{"epoch_batches": 150, "epochs": 2000, "learning_rate": 0.001, "schedule": "plateau"},
        **{"plateau_epochs": 30, "plateau_factor": 0.75, "keep_best": ("loss",), "weight_decay": 0},
        **{"validation_positives": 25, "test_sample": 5000, "test_positives": 100},
    }
    recipe = preset_recipe("textray")
    assert paper.items() <= asdict(recipe).items()
    assert preset_recipe("textray-pa") == replace(recipe, views="frontal")
    assert Net(recipe, range(40)).head.linear.weight.shape == (40, 2 * 1024)


@pytest.mark.parametrize(
    ("preset", "total", "own"),
    [
        ("yao-a", 1_007_000, {"growth": 38, "head": "independent"}),
        (
            "yao-b1",
            1_016_000,
            {"growth": 19, "head": "lstm", "lstm_size": 100, "label_order": "rare-first"},
        ),
        (
            "yao-b2",
            1_016_000,
            {"growth": 19, "head": "lstm", "lstm_size": 100, "label_order": "alphabetical"},
        ),
    ],
)
def test_yao_presets_hold_the_papers_numbers(preset, total, own):
    paper = {
        **{"views": "frontal", "blocks": (3, 3, 3, 3), "crop_size": 512, "weights": "scratch"},
        **{"shift": 25, "rotation": 15, "zoom": 0.2, "flip": False, "loss": "weighted"},
        **{
            "learning_rate": 0.001,
            "plateau_factor": 0.9,
            "plateau_epochs": 1,
            "early_stop": 10_000,
        },
    }
    recipe = preset_recipe(preset)
    assert (paper | own).items() <= asdict(recipe).items()
    assert parameters(Net(recipe, range(14))) == pytest.approx(total, rel=0.05)


@pytest.mark.parametrize(
    "typed",
    [
        {"epoch": "1"},
        {"epochs": "x"},
        {"epochs": "0"},
        {"head": "gru"},
        {"crop_size": "999"},
        {"zoom": "nan"},
        {"epochs": "9" * 400},
    ],
)
def test_a_bad_setting_is_refused_before_launch(typed):
    with pytest.raises(TrainingError, match=next(iter(typed))):
        Recipe().with_settings(typed)


def test_textrays_patch_covers_299_of_330_pixels_give_or_take_9_percent():
    torch.manual_seed(0)
    transforms = draw_transforms(replace(preset_recipe("textray"), rotation=0), 2000)
    sides = 299 / transforms[:, 1, 1]
    assert (sides.min(), sides.max()) == pytest.approx((330 * 0.91, 330 * 1.09), rel=0.005)
    assert (transforms[:, 1, 1] + transforms[:, 1, 2].abs()).max() <= 1 + 1e-6
    assert (transforms[:, 0, 0] < 0).float().mean() == pytest.approx(0.5, abs=0.04)


@torch.no_grad()
def test_estimated_marginals_match_exact_enumeration():
    torch.manual_seed(0)
    head = LstmHead(6, [2, 0, 3, 1], Recipe(lstm_size=16))
    head.output.weight *= 8
    features = torch.randn(5, 6)
    exact = torch.zeros(5, 4)
    for outcome in itertools.product([0.0, 1.0], repeat=4):
        labels = torch.tensor(outcome).expand(5, 4)
        exact += (-cross_entropies(head(features, labels), labels).sum(1)).exp()[:, None] * labels
    assert (head.marginals(features, 2048) - exact).abs().max() < 0.01
    assert (head.greedy(features).sigmoid() - exact).abs().max() > 0.05


def test_the_weighted_loss_matches_a_hand_calculation_and_skips_masked_labels():
    labels, logits = torch.tensor([[1.0, 0, 0, -1]]), torch.tensor([[0.0, 0, 0, 50]])
    entropies = cross_entropies(logits, labels)
    assert mean_loss(entropies, labels, weighted=False) == pytest.approx(np.log(2))
    assert mean_loss(entropies, labels, weighted=True) == pytest.approx(
        (3 + 1.5 + 1.5) * np.log(2) / 3
    )


def test_metrics_match_hand_calculations():
    labels = np.array([[1, 0, 0], [0, 0, -1]], np.int8)
    probabilities = np.array([[0.8, 0.6, 0.0], [0.0, 0.0, 0.9]])
    assert metrics.dice(probabilities, labels) == pytest.approx(1.6 / (0.64 + 0.36 + 1))
    assert metrics.pess(probabilities, labels) == pytest.approx(((1 + 0.5) / 2 + 1) / 2)
    assert metrics.pcss(probabilities, labels) == 1
    assert metrics.finding_aucs(probabilities, labels) == [1, None, None]


def test_aucs_with_ties_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    labels = (random.random((200, 3)) < 0.3).astype(np.int8)
    scores = (random.random((200, 3)) + 0.3 * labels).round(1)
    assert metrics.finding_aucs(scores, labels) == pytest.approx(
        roc_auc_score(labels, scores, average=None)
    )


def test_the_paired_test_rejects_two_equally_good_models_about_one_time_in_twenty():
    random, truth = np.random.default_rng(0), np.arange(200) < 60
    shared = random.normal(size=(500, 1, 200)) + truth
    pairs = shared + random.normal(size=(500, 2, 200))
    assert 0.03 <= np.mean([paired_test(*pair, truth).p < 0.05 for pair in pairs]) <= 0.075


def test_calibration_undoes_inflated_scores():
    random = np.random.default_rng(0)
    true = 1 / (1 + np.exp(-random.normal(-2.5, 1.5, (20_000, 2))))
    inflated = 10 * true / (10 * true + 1 - true)
    calibration = fit_calibration(inflated, (random.random(true.shape) < true).astype(np.int8))
    assert np.abs(calibration.apply(inflated) - true).mean() < 0.01


def test_batches_hold_95_percent_abnormal_exams_of_the_training_split_only():
    manifest = toy_manifest((np.arange(1000) % 7 == 0)[:, None])
    rows = BatchPlan(manifest, preset_recipe("textray")).epoch(3)
    assert rows.shape == (150, 32)
    assert set(manifest.splits[rows.ravel()]) == {b"train"}
    assert manifest.labels[rows].mean() == pytest.approx(0.95, abs=0.015)


def test_a_subset_is_topped_up_with_what_there_is():
    labels = np.stack([np.arange(1000) < 60, np.arange(1000) >= 997], axis=1).astype(np.int8)
    assert labels[enriched_subset(labels, np.arange(1000), 100, 25)].sum(axis=0).tolist() == [25, 3]


def test_the_rate_falls_on_a_plateau_and_the_run_stops_early():
    recipe = Recipe(
        schedule="plateau", plateau_epochs=2, plateau_factor=0.5, early_stop=400, epochs=99
    )
    schedule, seen = Schedule(recipe, 100), []
    for loss in (3, 2, 2.5, 2.5, 2.5, 2.5):
        schedule.record(toy_epoch(len(seen) + 1, loss=loss))
        seen.append((schedule.learning_rate(0) * 1000, schedule.finished))
    assert seen == [(1, False), (1, False), (1, False), (0.5, False), (0.5, False), (0.25, True)]
