"""The `foundation` preset on Open-i: its AUC and times, views and heads, and suspect labels."""

from benchmarks.open_i_training import OpenI  # isort: skip
import argparse
from dataclasses import replace
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np
from sklearn.linear_model import RidgeCV

from benchmarks.paired import interval, patient_resamples
from benchmarks.scratch import HOME
from ml import tasks
from ml.feature_cache import FeatureCache
from ml.manifest import Manifest
from ml.run_folder import RunFolder
from ml.scores import Scores
from ml.suspects import rank_suspects
from training.manifests import cache_root

FLIPPED_SHARE, SHOWN = 0.05, 100

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--cache", type=Path, help="a folder that keeps features for the next time")
if kept := parser.parse_args().cache:
    kept.mkdir(parents=True, exist_ok=True)
    cache_root().symlink_to(kept.resolve())

data = OpenI()
dual = data.train("foundation")
data.describe(dual)
manifest = Manifest.load(dual.run.folder.manifest)
training = manifest.labelled("train")
in_reference = np.isin(manifest.exam_ids[training], list(data.reference))
judged = manifest.exam_ids[training[in_reference]].tolist()


def aucs_by_split(trained):
    unseen = Scores.load(trained.run.folder.out_of_fold).marginals
    return {
        "out of fold": data.mean_aucs(unseen[in_reference][:, data.columns(trained.run)], judged),
        **{split: data.mean_aucs(trained.scores[split], own) for split, own in data.exams.items()},
    }


def test_nlls(trained):
    entropies = Scores.load(trained.run.folder.scores).at(manifest.labelled("test")).entropies
    resamples = patient_resamples(np.arange(len(entropies)))
    return resamples @ entropies.sum(axis=1) / len(entropies)


def compare(title, first, second):
    print(f"{title}, whose runs took {first.cpu_seconds:.0f} and {second.cpu_seconds:.0f} CPU s")
    others = aucs_by_split(second)
    for split, own in aucs_by_split(first).items():
        print(f"  {split}: {own[0]:.3f} - {others[split][0]:.3f} = {interval(own - others[split])}")
    print(f"  test NLL: {interval(test_nlls(first) - test_nlls(second))}", flush=True)


def views_side_by_side():
    """As TextRay joins them: one linear layer on both views' pooled features."""
    cache = FeatureCache(cache_root(), dual.run.recipe)
    rows = training[in_reference]
    rows = rows[manifest.images[rows, 1] != b""]
    pooled = [
        cache.read(keys, cache.encoder.width).reshape(len(rows), cache.encoder.channels, -1).mean(2)
        for keys in manifest.images[rows].T
    ]
    labels = manifest.labels[rows][:, data.columns(dual.run)]
    learning, held_out = np.split(np.arange(len(rows)), [len(rows) - 600])

    def aucs(views, exams):
        features = np.hstack(pooled[:views]).astype(float)
        features = (features - features.mean(0)) / features.std(0) / features.shape[1] ** 0.5
        ridge = RidgeCV(np.geomspace(0.3, 100, 8)).fit(features[exams], labels[exams])
        scores = ridge.predict(features[held_out])
        return data.mean_aucs(scores, manifest.exam_ids[rows[held_out]].tolist())

    for exams in (learning[:150], learning[:450], learning):
        gain = interval(aucs(2, exams) - aucs(1, exams))
        print(f"Views side by side minus the frontal, from {len(exams)} exams: {gain}", flush=True)


def suspects_by_thresholds(probabilities, labels):
    """Readroom 0.1.0's two lists, read in turn."""
    scores, present = probabilities.ravel(), labels.ravel() == 1
    lowest = np.minimum(0.01, probabilities.mean(axis=0) / 3)
    missed = np.flatnonzero(~present & (scores >= 0.5))
    made_up = np.flatnonzero(present & (probabilities <= lowest).ravel())
    lists = missed[np.argsort(-scores[missed])], made_up[np.argsort(scores[made_up])]
    return [cell for cell in chain(*zip_longest(*lists)) if cell is not None][:SHOWN]


def find_flips(title, chances):
    labels = manifest.labels[training]
    flipped = np.random.default_rng(0).random(labels.shape) < chances
    spoilt = replace(manifest, labels=manifest.labels.copy())
    spoilt.labels[training] = labels = np.where(flipped, 1 - labels, labels)
    folder = RunFolder(HOME / title)
    folder.write_recipe(dual.run.recipe)
    spoilt.save(folder.manifest)
    tasks.train(folder, cache_root(), lambda event: None)
    unseen = Scores.load(folder.out_of_fold).marginals
    seen = folder.read_model().calibration.apply(Scores.load(folder.scores).at(training).marginals)
    earlier = flipped.ravel()[suspects_by_thresholds(seen, labels)]
    print(
        f"{title}: {flipped.sum()} flips in {flipped.size} labels. Among {SHOWN} suspects,",
        f"{flipped[rank_suspects(unseen, labels, SHOWN)].sum()} out of fold,",
        f"{flipped[rank_suspects(seen, labels, SHOWN)].sum()} by scores of memorised labels,",
        f"and {earlier.sum()} of the {len(earlier)} that 0.1.0's rule lists",
        flush=True,
    )


compare("Both views minus the frontal", dual, data.train("foundation", "views=frontal"))
compare("LSTM minus independent", data.train("foundation", "head=lstm"), dual)
views_side_by_side()
present = manifest.labels[training] == 1
find_flips("Any label", FLIPPED_SHARE)
odds = present.sum(axis=0) / (~present).sum(axis=0)
find_flips("Positives, and as many negatives", FLIPPED_SHARE * np.where(present, 1, odds))
