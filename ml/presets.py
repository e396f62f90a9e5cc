"""Named recipes. One named after a paper is that paper's; docs/papers.md lists our readings."""

from dataclasses import replace
from typing import NamedTuple

from ml.errors import TrainingError
from ml.recipes import Recipe


class Preset(NamedTuple):
    summary: str
    recipe: Recipe


QUICK = Recipe(
    lstm_shortcut=True,
    stretch=0.05,
    rotation=5,
    frontal_noise=0.05,
    epochs=6,
    epoch_batches=52,
    one_pass_at_most=True,
    learning_rate=0.004,
    weight_decay=0.02,
    validation_sample=500,
)
SMALL_DATA = replace(
    QUICK,
    encoder="resnet18.a1_in1k",
    weights="pretrained",
    frozen_stages=3,
    image_size=176,
    crop_size=160,
    stretch=0.08,
    rotation=8,
    batch_size=16,
    epochs=4,
    epoch_batches=140,
    learning_rate=0.002,
)
FOUNDATION = Recipe(
    method="features",
    encoder="facebook/dinov2-small",
    weights="pretrained",
    normalisation="encoder",
    image_size=224,
    crop_size=224,
    epochs=1,
    lstm_size=32,
    state_hidden=32,
    marginal_samples=32,
)
FINE_TUNE = replace(
    SMALL_DATA,
    views="frontal",
    encoder="facebook/dinov2-small",
    normalisation="encoder",
    frozen_stages=11,
    image_size=238,
    crop_size=224,
    learning_rate=0.00005,
)
TEXTRAY = Recipe(
    growth=32,
    blocks=(6, 12, 24, 16),
    image_size=330,
    crop_size=299,
    stretch=0.09,
    rotation=9,
    flip=True,
    frontal_noise=0.05,
    abnormal_share=0.95,
    epochs=2000,
    epoch_batches=150,
    adam_epsilon=1e-7,
    schedule="plateau",
    plateau_epochs=30,
    plateau_factor=0.75,
    validation_positives=25,
    test_sample=5000,
    test_positives=100,
)
YAO_A = Recipe(
    views="frontal",
    growth=38,
    blocks=(3, 3, 3, 3),
    last_transition=True,
    image_size=512,
    crop_size=512,
    zoom=0.2,
    rotation=15,
    shift=25,
    epochs=100_000,
    epoch_batches=1000,
    loss="weighted",
    schedule="plateau",
    early_stop=10_000,
    keep_best=("nll", "auc", "dice", "pess", "pcss"),
)
YAO_B1 = replace(YAO_A, growth=19, head="lstm", state_hidden=2272)

PRESETS = {
    "quick": Preset("A small dual-view DenseNet. Minutes on two CPU cores.", QUICK),
    "quick-lstm": Preset(
        "The same with the LSTM label-dependency head.", replace(QUICK, head="lstm")
    ),
    "small-data": Preset(
        "For a few thousand exams and no GPU. Downloads pretrained weights once.", SMALL_DATA
    ),
    "foundation": Preset(
        "A frozen pretrained encoder. Its features are kept, so later runs take seconds.",
        FOUNDATION,
    ),
    "fine-tune": Preset("Trains the last blocks of a pretrained encoder too.", FINE_TUNE),
    "textray": Preset("TextRay: two DenseNet-121s. Needs a GPU.", TEXTRAY),
    "textray-pa": Preset("TextRay on the frontal view alone.", replace(TEXTRAY, views="frontal")),
    "yao-a": Preset("Yao et al.'s model a: independent labels. Needs a GPU.", YAO_A),
    "yao-b1": Preset("Yao et al.'s model b1: LSTM, rare findings first.", YAO_B1),
    "yao-b2": Preset(
        "Yao et al.'s model b2: LSTM, in alphabetical order.",
        replace(YAO_B1, label_order="alphabetical"),
    ),
}


def preset_recipe(name: str) -> Recipe:
    if name not in PRESETS:
        raise TrainingError(f"There is no preset {name!r}. Choose from: {', '.join(PRESETS)}.")
    return PRESETS[name].recipe
