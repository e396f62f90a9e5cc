import json
import shutil
from dataclasses import replace

import numpy as np
import PIL.Image
import pytest
import safetensors.torch
import timm
import torch
import transformers

from ml import tasks
from ml.backbones import build_backbone, centred
from ml.encoder_check import check_encoder
from ml.encoder_sources import find_encoder
from ml.encoders import build_encoder
from ml.errors import TrainingError
from ml.presets import FOUNDATION
from ml.recipes import Recipe
from tests.ml.toys import TINY, toy_run

BLOCKS = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2}
VIT = {**BLOCKS, "intermediate_size": 16, "image_size": 48, "patch_size": 8}
FAMILIES = {
    "dinov2": VIT,
    "dinov2_with_registers": VIT,
    "vit": VIT,
    "clip": {"vision_config": VIT, "text_config": {**BLOCKS, "intermediate_size": 16}},
    "siglip_vision_model": VIT,
    "resnet": {"embedding_size": 8, "hidden_sizes": [8, 16], "depths": [1, 1]},
    "convnext": {"num_stages": 2, "hidden_sizes": [8, 16], "depths": [1, 1]},
    "swin": {"embed_dim": 8, "depths": [1, 1], "num_heads": [1, 1], "window_size": 2},
}
PROCESSOR = {"image_mean": [0.2, 0.4, 0.6], "image_std": [0.1, 0.3, 0.5]}


def saved_encoder(folder, family="dinov2"):
    config = transformers.AutoConfig.for_model(family, **FAMILIES[family])
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text(json.dumps(PROCESSOR))
    return folder


def on_features(encoder, **settings):
    return FOUNDATION.with_settings({"encoder": str(encoder), "image_size": "32", **settings})


def change_config(folder, **changes):
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | changes))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"encoder": "resnet19"}, "no encoder named"),
        ({"encoder": "resnet18.nonsense"}, "could not be loaded"),
        ({"encoder": "resnet18.nonsense", "weights": "pretrained"}, "no pretrained weights"),
        ({"encoder": "test_resnet", "weights": "missing.safetensors"}, "has no file"),
        ({"encoder": "/no/such/folder"}, "has no folder"),
        ({"encoder": "not/a/name"}, "could not be downloaded"),
    ],
)
def test_an_encoder_that_cannot_be_used_is_refused_with_the_cause(settings, cause):
    with pytest.raises(TrainingError, match=cause):
        check_encoder(Recipe(**settings), with_weights=True)


def test_weights_that_another_machine_will_load_are_not_looked_for(tmp_path):
    recipe = Recipe(encoder="test_resnet", weights="there.safetensors")
    assert check_encoder(recipe, with_weights=False).parameters > 0
    assert check_encoder(on_features(tmp_path / "there"), with_weights=False) is None


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_of_transformers_gives_maps_at_another_size_than_its_own(tmp_path, family):
    recipe = on_features(saved_encoder(tmp_path, family))
    # 16 channels in 4 x 4 regions, of two bytes each.
    assert check_encoder(recipe, with_weights=True).bytes_per_image == 16 * 4 * 4 * 2
    encoder, channels = build_encoder(replace(recipe, method="end-to-end"), initialise=True)
    encoder(torch.randn(2, 1, 32, 32)).sum().backward()
    assert channels == 16
    assert all(each.grad is not None for each in encoder.parameters() if each.requires_grad)


@pytest.mark.parametrize("name", ["test_vit", "test_resnet", "test_convnext"])
def test_a_timm_encoder_gives_maps_frozen_or_fine_tuned(name):
    recipe = on_features(name, weights="scratch", image_size="64")
    assert check_encoder(recipe, with_weights=True).bytes_per_image > 0
    encoder, channels = build_encoder(Recipe(encoder=name), initialise=True)
    assert encoder(torch.zeros(2, 1, 128, 128)).shape[:2] == (2, channels)


def test_an_encoder_sees_what_its_own_image_processor_would_give_it(tmp_path):
    recipe = on_features(saved_encoder(tmp_path), image_size="48")
    pixels = np.random.default_rng(0).integers(0, 256, (48, 48), np.uint8)
    processor = transformers.ViTImageProcessor(do_resize=False, **PROCESSOR)
    inputs = processor(PIL.Image.fromarray(pixels).convert("RGB"), return_tensors="pt")
    tokens = transformers.AutoModel.from_pretrained(tmp_path)(**inputs).last_hidden_state

    backbone = build_backbone("it", find_encoder(recipe, with_weights=True), 48)
    maps = backbone(centred(torch.from_numpy(pixels))[None, None])
    assert torch.allclose(maps.flatten(2).transpose(1, 2), tokens[:, 1:], atol=1e-4)


def test_a_folder_that_timm_saved_is_loaded_with_its_weights(tmp_path):
    given = timm.create_model("test_vit")
    timm.models.save_for_hf(given, tmp_path, safe_serialization=True)
    backbone = build_backbone("it", find_encoder(on_features(tmp_path), with_weights=True), 32)
    assert torch.equal(backbone.network.blocks[1].mlp.fc1.weight, given.blocks[1].mlp.fc1.weight)
    assert backbone.spec.mean == list(given.pretrained_cfg["mean"])


def without_weights(folder):
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")


def with_other_weights(folder):
    safetensors.torch.save_file({"other": torch.zeros(1)}, folder / "model.safetensors")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (without_weights, "has no model.safetensors"),
        (with_other_weights, "lacks .* of its weights"),
        (lambda folder: (folder / "model.safetensors").write_text("cut"), "could not be loaded"),
        (lambda folder: (folder / "preprocessor_config.json").unlink(), "no preprocessor_config"),
        (lambda folder: (folder / "config.json").write_text("[1"), "cannot be read"),
        (lambda folder: (folder / "config.json").write_text("{}"), "is not described"),
        (lambda folder: change_config(folder, model_type="own"), "is never run"),
    ],
)
def test_a_folder_that_cannot_be_used_is_refused_with_the_cause(tmp_path, spoil, cause):
    spoil(saved_encoder(tmp_path))
    with pytest.raises(TrainingError, match=cause):
        check_encoder(on_features(tmp_path), with_weights=True)


def test_code_that_comes_with_an_encoder_is_not_run(tmp_path):
    saved_encoder(tmp_path)
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    change_config(tmp_path, auto_map={"AutoModel": "own.Model", "AutoConfig": "own.Config"})
    check_encoder(on_features(tmp_path), with_weights=True)
    assert not (tmp_path / "ran").exists()


def test_a_transformer_is_fine_tuned_in_its_last_block_and_then_needs_no_folder(tmp_path):
    source = saved_encoder(tmp_path / "source")
    settings = {"encoder": str(source), "weights": "pretrained", "frozen_stages": "3"}
    recipe = replace(TINY, views="frontal", epochs=1).with_settings(settings)
    folder = toy_run(tmp_path, "run", recipe, np.random.default_rng(0).random((60, 1)) < 0.5)
    tasks.train(folder, tmp_path, lambda event: None)
    given = transformers.AutoModel.from_pretrained(source).state_dict()
    learned = safetensors.torch.load_file(folder.weights)
    changed = [k for k in given if not torch.equal(given[k], learned[f"encoders.0.network.{k}"])]
    assert {part for key in changed for part in key.split(".") if part.isdigit()} == {"2"}
    assert not any(key.startswith("embeddings") for key in changed)

    shutil.rmtree(source)
    tasks.predict(folder, folder.manifest, tmp_path, tmp_path / "out.npz", True, lambda event: None)
    with np.load(tmp_path / "out.npz") as out, np.load(folder.predictions) as stored:
        assert out["probabilities"] == pytest.approx(stored["probabilities"], abs=1e-5)
        assert out["heat"].shape == (60, 1, 1, 4, 4)
