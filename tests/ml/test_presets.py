from dataclasses import asdict, replace

import pytest

from ml.nets import Net
from ml.presets import preset_recipe


def parameters(module):
    return sum(weight.numel() for weight in module.parameters())


def test_textray_holds_the_papers_numbers():
    paper = {
        "views": "dual",
        "growth": 32,
        "blocks": (6, 12, 24, 16),
        "head": "independent",
        "image_size": 330,
        "crop_size": 299,
        "stretch": 0.09,
        "rotation": 9,
        "flip": True,
        "frontal_noise": 0.05,
        "batch_size": 32,
        "abnormal_share": 0.95,
        "loss": "plain",
        "epoch_batches": 150,
        "epochs": 2000,
        "learning_rate": 0.001,
        "schedule": "plateau",
        "plateau_epochs": 30,
        "plateau_factor": 0.75,
        "keep_best": ("loss",),
        "weight_decay": 0,
        "validation_positives": 25,
        "test_sample": 5000,
        "test_positives": 100,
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
        "views": "frontal",
        "blocks": (3, 3, 3, 3),
        "crop_size": 512,
        "weights": "scratch",
        "shift": 25,
        "rotation": 15,
        "zoom": 0.2,
        "flip": False,
        "loss": "weighted",
        "learning_rate": 0.001,
        "plateau_factor": 0.9,
        "plateau_epochs": 1,
        "early_stop": 10_000,
    }
    recipe = preset_recipe(preset)
    assert (paper | own).items() <= asdict(recipe).items()
    assert parameters(Net(recipe, range(14))) == pytest.approx(total, rel=0.05)
