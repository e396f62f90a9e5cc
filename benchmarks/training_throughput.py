"""The `textray` pipeline against a plain torchvision loop, and against bare passes.

It needs only `ml/`, and makes its own images.
"""

import argparse
import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import PIL.Image
import torch
import torchvision
from torch import nn
from torchvision import transforms

from ml.cache import KEY, ImageCache
from ml.devices import best_device, mixed_precision
from ml.loading import THREADS, Loader
from ml.manifest import Manifest
from ml.memory import KEEP_MEMORY
from ml.presets import TEXTRAY
from ml.train import Trainer

SIDE, FILES, EXAMS, FINDINGS, ROUNDS = 1024, 128, 4096, 40, 3


class PlainExams(torch.utils.data.Dataset):
    transform = transforms.Compose(
        [
            transforms.Resize((330, 330)),
            transforms.RandomAffine(
                9, scale=(0.91, 1.09), interpolation=transforms.InterpolationMode.BILINEAR
            ),
            transforms.RandomCrop(299),
            transforms.RandomHorizontalFlip(),
            transforms.ToTensor(),
        ]
    )

    def __init__(self, files, labels):
        self.files, self.labels = files, torch.tensor(labels, dtype=torch.float32)

    def __len__(self):
        return len(self.labels)

    def __getitem__(self, exam):
        pair = [self.transform(PIL.Image.open(self.files[(2 * exam + v) % FILES])) for v in (0, 1)]
        return [(view - view.mean()) / view.std() for view in pair], self.labels[exam]


def plain_loop(files, labels, batch_size, steps, device):
    encoders = nn.ModuleList(torchvision.models.densenet121().features for _ in range(2))
    for encoder in encoders:
        encoder.conv0 = nn.Conv2d(1, 64, 7, 2, 3, bias=False)
    net = nn.ModuleList([encoders, nn.Linear(2048, FINDINGS)]).to(device)
    optimiser = torch.optim.Adam(net.parameters())
    exams = PlainExams(files, labels[: steps * batch_size])
    loader = torch.utils.data.DataLoader(
        exams, batch_size, shuffle=True, num_workers=THREADS, persistent_workers=True
    )

    def run():
        for views, truth in loader:
            maps = [encoder(view.to(device)) for encoder, view in zip(encoders, views, strict=True)]
            logits = net[1](torch.cat([each.relu().mean(dim=(2, 3)) for each in maps], dim=1))
            loss = nn.functional.binary_cross_entropy_with_logits(logits, truth.to(device))
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            loss.item()

    return run


def bare_passes(net, batch_size, steps, device):
    images = torch.randn(batch_size, 2, 299, 299, device=device)
    labels = torch.zeros(batch_size, FINDINGS, device=device)

    def run():
        for _ in range(steps):
            with mixed_precision(device):
                logits = net(images, labels)
            net.zero_grad()
            logits.float().mean().backward()

    return run


def whole_pipeline(trainer, waiting):
    def run():
        epoch = trainer.train_epoch(len(waiting))
        try:
            while True:
                next(epoch)
        except StopIteration as end:
            waiting.append(end.value.waiting_share)

    return run


def make_images(folder):
    random = np.random.default_rng(0)
    for number in range(FILES):
        smooth = PIL.Image.fromarray(random.integers(0, 240, (16, 16), np.uint8)).resize(
            (SIDE, SIDE)
        )
        grain = random.integers(0, 8, (SIDE, SIDE), np.uint8)
        PIL.Image.fromarray(np.asarray(smooth) + grain).save(
            folder / f"{number}.png", compress_level=1
        )
    return [folder / f"{number}.png" for number in range(FILES)]


def main():
    device = best_device()
    on_gpu = device.type == "cuda"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batch-size", type=int, default=32 if on_gpu else 8)
    parser.add_argument("--steps", type=int, default=60 if on_gpu else 2)
    parser.add_argument("--compile", action="store_true")
    args = parser.parse_args()
    torch.backends.cudnn.benchmark = True
    recipe = replace(
        TEXTRAY, batch_size=args.batch_size, epoch_batches=args.steps, compile=args.compile
    )
    with tempfile.TemporaryDirectory() as name:
        files = make_images(Path(name))
        keys = np.array([f"{number % FILES:032x}" for number in range(2 * EXAMS)], KEY)
        manifest = Manifest.unlabelled(list(map(str, range(FINDINGS))), keys.reshape(EXAMS, 2))
        manifest.labels = (np.random.default_rng(0).random((EXAMS, FINDINGS)) < 0.03).astype(
            np.int8
        )
        manifest.splits[:], manifest.splits[-1] = b"train", b"validation"
        cache = ImageCache(Path(name), recipe.image_size)
        list(cache.add_missing(manifest.images, lambda key: PIL.Image.open(files[int(key, 16)])))
        trainer, waiting = Trainer(recipe, Loader(manifest, cache, 2, device)), []
        contenders = {
            "Readroom": whole_pipeline(trainer, waiting),
            "plain loop": plain_loop(files, manifest.labels, args.batch_size, args.steps, device),
            "bare passes": bare_passes(trainer.net, args.batch_size, args.steps, device),
        }
        # In turns, so that a busy machine slows all alike. The first round warms up.
        seconds = {name: [] for name in contenders}
        for _ in range(1 + ROUNDS):
            for name, run in contenders.items():
                started = time.perf_counter()
                run()
                if on_gpu:
                    torch.cuda.synchronize()
                seconds[name].append(time.perf_counter() - started)
    rates = {
        name: args.batch_size * args.steps / np.median(own[1:]) for name, own in seconds.items()
    }
    print(f"{torch.cuda.get_device_name() if on_gpu else 'CPU'}, batches of {args.batch_size}")
    for name, rate in rates.items():
        print(
            f"{name}: {rate:.2f} exams a second; Readroom is {rates['Readroom'] / rate:.2f} times that"
        )
    print(f"Readroom waits for data {np.mean(waiting[1:]):.1%} of the time")


if __name__ == "__main__":
    if not KEEP_MEMORY.keys() <= os.environ.keys():  # As a worker starts its child; for all three.
        command = [sys.executable, "-m", __spec__.name, *sys.argv[1:]]
        os.execve(sys.executable, command, KEEP_MEMORY | dict(os.environ))
    main()
