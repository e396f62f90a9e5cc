"""A refit on synthetic cached features of `foundation`'s shape: its time and peak memory.

The shards are links to one file, so they take little disk and are read from the page cache.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from ml.cache import KEY
from ml.encoder_specs import EncoderSpec
from ml.feature_cache import CachedEncoder, FeatureCache
from ml.manifest import Manifest
from ml.memory import KEEP_MEMORY
from ml.presets import FOUNDATION
from ml.run_folder import RunFolder

SHARD_IMAGES, FINDINGS = 5000, 40
ENCODER = CachedEncoder("synthetic", 224, EncoderSpec("timm", "", {}, [], [], 224), "", 0, 384, 6)


def prepare(root, exams):
    random = np.random.default_rng(0)
    cache = FeatureCache(root, FOUNDATION)
    cache.describe(ENCODER)
    cache.weights.touch()
    labels = random.random((SHARD_IMAGES, FINDINGS)) < np.geomspace(0.002, 0.2, FINDINGS)
    features = random.standard_normal((SHARD_IMAGES, ENCODER.width), np.float32)
    features += np.tile(labels, ENCODER.width // FINDINGS + 1)[:, : ENCODER.width] * np.float32(0.1)
    features.astype(np.float16).tofile(root / "rows")
    keys = np.array([random.bytes(16).hex() for _ in range(2 * exams)], KEY).reshape(exams, 2)
    for view in range(2):
        for start in range(0, exams, SHARD_IMAGES):
            os.link(root / "rows", cache.folder / f"{view}-{start}.rows")
            np.save(
                cache.folder / f"{view}-{start}.keys.npy", keys[start : start + SHARD_IMAGES, view]
            )

    manifest = Manifest.unlabelled([f"finding {number}" for number in range(FINDINGS)], keys)
    manifest.labels[:] = np.resize(labels, manifest.labels.shape)
    manifest.splits[:] = random.choice(["train", "validation", "test"], exams, p=[0.8, 0.1, 0.1])
    folder = RunFolder(root / "run")
    folder.write_recipe(FOUNDATION)
    manifest.save(folder.manifest)
    return folder


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("exams", type=int, nargs="?", default=200_000)
exams = parser.parse_args().exams
with tempfile.TemporaryDirectory() as name:
    command = [
        sys.executable,
        "-m",
        "ml",
        "train",
        prepare(Path(name), exams).path,
        "--cache",
        name,
    ]
    started = time.monotonic()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | KEEP_MEMORY)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{exams:,} exams with both views: {time.monotonic() - started:.0f} s,",
        f"{used.ru_utime + used.ru_stime:.0f} s of CPU time, {used.ru_maxrss / 1024:.0f} MB",
    )
