import shutil
from dataclasses import replace

import numpy as np
import PIL.Image
import pytest
import torch
from scipy.linalg import fractional_matrix_power
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

from ml import feature_cache, tasks
from ml.cache import ImageCache, erase_images
from ml.errors import TrainingError
from ml.events import Extracting, from_line, to_line
from ml.feature_cache import FeatureCache, delete_feature_cache, feature_caches
from ml.foundation.basis import Layout, find_basis
from ml.foundation.fitting import fit_head
from ml.foundation.ridge import Regression, Sums
from ml.foundation.selection import Judge, blend_of_best, patient_folds
from ml.manifest import MASKED, Manifest
from ml.presets import FOUNDATION
from ml.results import Epoch
from ml.run_folder import RunFolder
from ml.scores import Scores
from tests.ml.test_encoders import on_features, saved_encoder
from tests.ml.toys import summary, toy_manifest, toy_run

SMALL = on_features("test_vit", weights="scratch")
COINS = np.random.default_rng(0).random((150, 1)) < 0.5


def trained(root, name="run", recipe=SMALL, labels=COINS, emit=lambda event: None):
    folder = toy_run(root, name, recipe, labels, square_on_lateral=True)
    tasks.train(folder, root, emit)
    return folder


def predicted(folder, root, exams=None, features=None):
    out = root / "out.npz"
    tasks.predict(folder, exams or folder.manifest, root, out, True, lambda event: None, features)
    return dict(np.load(out))


def extracted(events):
    return max((event.total for event in events if isinstance(event, Extracting)), default=0)


def fitted(manifest, features, recipe=FOUNDATION):
    """`features` are exams x views x width."""
    flat = torch.tensor(features, dtype=torch.float32).flatten(0, 1)

    def read(keys):
        return flat[[int(key, 16) for key in keys]]

    order = range(len(manifest.findings))
    return fit_head(recipe, manifest, order, read, Layout(flat.shape[1], 1), lambda share: None)


def test_the_lateral_is_used_and_its_heat_lies_where_the_finding_is_drawn(tmp_path):
    events = []
    dual = trained(tmp_path, emit=events.append)
    assert summary(dual)["auc"] > 0.98
    assert dual.read_results().cross_validation.auc > 0.98
    assert summary(trained(tmp_path, "frontal", replace(SMALL, views="frontal")))["auc"] < 0.8
    assert [from_line(to_line(event)) for event in events] == events
    assert sum(isinstance(event, Epoch) for event in events) == 1

    out = predicted(dual, tmp_path)
    assert out["probabilities"] == pytest.approx(
        np.load(dual.predictions)["probabilities"], abs=2e-3
    )
    assert out["heat"][COINS[:, 0], 0, 1].mean(axis=0).argmax() == 0


def test_a_refit_needs_neither_images_nor_encoding_and_a_new_exam_only_its_own(tmp_path):
    first = trained(tmp_path)
    again, events = toy_run(tmp_path, "again", SMALL, ~COINS), []
    shutil.rmtree(ImageCache(tmp_path, 32).folder)
    tasks.train(again, tmp_path, events.append)
    assert extracted(events) == 0
    before, after = (predicted(run, tmp_path, features=tmp_path) for run in (first, again))
    assert after["probabilities"] == pytest.approx(1 - before["probabilities"], abs=1e-3)

    trained(tmp_path, "more", labels=np.vstack([COINS, [True]]), emit=events.append)
    assert extracted(events) == 2


def test_a_broken_extraction_goes_on_from_its_last_shard(tmp_path, monkeypatch):
    monkeypatch.setattr(feature_cache, "SHARD_SECONDS", 0)
    monkeypatch.setattr("ml.foundation.training.REPORT_SECONDS", 0)
    monkeypatch.setattr("ml.foundation.encoding.BATCH_PIXELS", {"cpu": 50 * 32**2})

    def stop(event):
        if isinstance(event, Extracting) and event.done >= 150:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path, emit=stop)
    events = []
    resumed, unbroken = trained(tmp_path, emit=events.append), trained(tmp_path / "other")
    assert extracted(events) == 200
    assert resumed.weights.read_bytes() == unbroken.weights.read_bytes()


def test_erasing_an_image_overwrites_its_features_and_stops_a_run_that_counted_on_them(tmp_path):
    keys = Manifest.load(trained(tmp_path).manifest).images[7]
    cache = FeatureCache(tmp_path, SMALL)
    own = cache.read(keys, cache.encoder.width)
    erase_images(tmp_path, keys)
    stored = b"".join(path.read_bytes() for path in cache.folder.glob("*.rows"))
    assert not any(row.tobytes() in stored for row in own)
    assert FeatureCache(tmp_path, SMALL).missing(keys).tolist() == keys.tolist()
    assert [(each.encoder, each.images) for each in feature_caches(tmp_path)] == [("test_vit", 298)]
    with pytest.raises(TrainingError, match="Resume"):
        cache.read(keys, cache.encoder.width)


def test_the_models_files_score_alone_and_other_weights_share_no_features(tmp_path):
    source = saved_encoder(tmp_path / "source")
    recipe = on_features(source)
    run = trained(tmp_path, recipe=recipe)
    [cache] = feature_caches(tmp_path)
    saved_encoder(source)
    assert FeatureCache(tmp_path, recipe).count == 0

    download = RunFolder(tmp_path / "download")
    download.path.mkdir()
    for file in run.model_files():
        shutil.copy(file, download.path)
    shutil.rmtree(source)
    delete_feature_cache(tmp_path, cache.name)
    assert not feature_caches(tmp_path)
    images = ImageCache(tmp_path, 32)
    pixels = np.empty((2, 32, 32), np.uint8)
    images.read(images.locate(Manifest.load(run.manifest).images[0]), pixels)
    pictures = [tmp_path / "frontal.png", tmp_path / "lateral.png"]
    for path, values in zip(pictures, pixels, strict=True):
        PIL.Image.fromarray(values).save(path)
    expected = np.load(run.predictions)["probabilities"][0, 0]
    assert tasks.score_pictures(download, pictures) == {
        "finding 0": pytest.approx(expected, abs=2e-3)
    }
    assert 0 < tasks.score_pictures(download, pictures[:1])["finding 0"] < 1


def test_the_lstm_learns_a_dependency_that_the_independent_head_cannot(tmp_path):
    # Three copies of a coin that no image shows: 1 bit at best, and 3 without the dependency.
    copies = np.tile(np.random.default_rng(0).random((400, 1)) < 0.5, 3)
    recipe = replace(SMALL, views="frontal")
    lstm = trained(tmp_path, "lstm", replace(recipe, head="lstm"), copies)
    assert summary(lstm)["nll"] < 1.5 * np.log(2)
    independent = trained(tmp_path, "independent", recipe, copies)
    assert summary(independent)["nll"] > 2.7 * np.log(2)
    # The LSTM saw every training label, so it has no say in the suspects.
    assert np.array_equal(*(Scores.load(run.out_of_fold).marginals for run in (lstm, independent)))
    stored = np.load(lstm.predictions)["probabilities"]
    assert predicted(lstm, tmp_path)["probabilities"] == pytest.approx(stored, abs=0.04)


def test_out_of_fold_scores_know_nothing_of_a_patients_other_exams():
    # Each patient has five like exams and a label by chance, which only memory can predict.
    random = np.random.default_rng(0)
    manifest = toy_manifest(np.repeat(random.random((200, 1)) < 0.5, 5, axis=0))
    features = np.repeat(random.normal(size=(200, 2, 300)), 5, axis=0)

    def out_of_fold_auc(patients):
        fit = fitted(replace(manifest, patients=patients), features)
        return roc_auc_score(manifest.labels[fit.rows, 0], fit.evidence[:, 0])

    assert out_of_fold_auc(np.arange(1000)) > 0.95
    assert out_of_fold_auc(np.arange(1000) // 5) < 0.62


def test_no_label_outside_the_training_split_shapes_the_head():
    random = np.random.default_rng(0)
    manifest, features = (
        toy_manifest(random.random((100, 3)) < 0.3),
        random.normal(size=(100, 2, 9)),
    )
    first = fitted(manifest, features).head.state_dict()
    manifest.labels[manifest.splits != b"train"] ^= 1
    second = fitted(manifest, features).head.state_dict()
    assert all(torch.equal(first[name], second[name]) for name in first)


def test_the_regression_is_scikit_learns_ridge_with_masked_labels_at_the_mean():
    random = np.random.default_rng(0)
    z, labels = random.normal(1, size=(80, 6)), random.integers(-1, 2, (80, 3))
    sums = Sums.of(torch.tensor(z, dtype=torch.float32), torch.tensor(labels))
    filled = np.where(labels < 0, (labels == 1).sum(0) / (labels >= 0).sum(0), labels)
    expected = Ridge(alpha=3).fit(z, filled).coef_.T / np.sqrt(filled.var(axis=0) + 1 / 80)
    assert Regression(sums).solve(3).numpy() == pytest.approx(expected, abs=1e-5)
    between = np.corrcoef(filled.T) - np.eye(3)
    assert Regression(sums).correlations.numpy() == pytest.approx(between, rel=0.1)


def test_components_keep_the_distances_of_features_that_are_whitened_and_weighted():
    random = np.random.default_rng(0)
    features = random.normal(size=(40, 3, 16)) * [[5], [1], [0.2]] + random.normal(size=(40, 1, 16))
    flat = torch.tensor(features, dtype=torch.float32).flatten(1)
    basis = find_basis(lambda rows: flat[rows], Layout(3, 4), np.arange(40))
    components = ((flat - basis.centre) @ basis.axes).numpy()

    centred = features - features.mean(axis=0)
    scatter = np.einsum("ecr,edr->cd", centred, centred)
    mixing = fractional_matrix_power(scatter * 3 / scatter.trace() + 0.05 * np.eye(3), -0.2)
    expected = (mixing @ centred * np.outer([1, 2, 2, 1], [1, 2, 2, 1]).ravel()).reshape(40, -1)
    expected /= np.sqrt((expected**2).sum(axis=1).mean())
    assert components @ components.T == pytest.approx(expected @ expected.T, abs=2e-3)


def test_new_patients_move_no_one_to_another_fold():
    folds = patient_folds(np.arange(5000), 5, seed=0)
    assert patient_folds(np.arange(100, 6000), 5, seed=0)[:4900].tolist() == folds[100:].tolist()
    assert np.bincount(folds) == pytest.approx([1000] * 5, abs=100)


def test_a_near_tie_between_two_choices_does_not_make_the_model_jump():
    assert blend_of_best([1, 3, 9], [0.80, 0.83, 0.80]) == pytest.approx(3)
    for nudge in (-1e-5, 1e-5):
        assert blend_of_best([1, 3, 9], [0.8, 0.8 + nudge, 0.7]) == pytest.approx(2, abs=0.01)


def test_the_judge_takes_the_mean_auc_of_known_labels_of_findings_with_enough_cases():
    random = np.random.default_rng(0)
    labels, scores = random.integers(-1, 2, (90, 3)), random.integers(0, 9, (90, 3))
    labels[:, 2] = np.arange(90) < 3
    pairs = zip(labels.T[:2], scores.T[:2], strict=True)
    expected = np.mean([roc_auc_score(y[y >= 0], own[y >= 0]) for y, own in pairs])
    assert Judge(labels).merit(scores) == pytest.approx(expected)


@pytest.mark.parametrize("head", ["independent", "lstm"])
@pytest.mark.parametrize("exams", [4, 40])
def test_one_patient_no_laterals_and_findings_without_cases_still_give_a_model(
    tmp_path, head, exams
):
    labels = np.resize([[1, 0, 1, MASKED], [0, 0, 1, MASKED]], (exams, 4))
    folder = toy_run(tmp_path, "run", replace(SMALL, head=head), labels)
    manifest = Manifest.load(folder.manifest)
    manifest.images[:, 1], manifest.patients[:] = b"", 7
    manifest.save(folder.manifest)
    tasks.train(folder, tmp_path, lambda event: None)
    probabilities = predicted(folder, tmp_path)["probabilities"]
    assert (probabilities[:, 1] < 0.3).all() and (probabilities[:, 2] > 0.7).all()
    assert np.isfinite(probabilities).all()
    assert Scores.load(folder.out_of_fold).rows.tolist() == manifest.labelled("train").tolist()
