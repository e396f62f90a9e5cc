"""The training loop. It yields its progress, and can be resumed after any epoch."""

import math
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, distributed, nn

from ml import checkpoints
from ml.augment import training_input
from ml.devices import mixed_precision
from ml.errors import TrainingError
from ml.events import Event, Started, Stepped
from ml.loading import Batch, Loader
from ml.loss import cross_entropies, mean_loss
from ml.metrics import summarise
from ml.nets import Net, decoding_order, start_at_prevalence
from ml.predict import score_exams
from ml.recipes import Recipe
from ml.results import Epoch, Validation
from ml.run_folder import RunFolder
from ml.sampling import BatchPlan, validation_rows
from ml.schedule import Schedule

VALIDATION_SAMPLES = 8  # prefixes per LSTM marginal: rough, but paid after every epoch
REPORT_SECONDS = 1


@dataclass
class StepFigures:
    """Of one epoch's training steps."""

    loss: float
    learning_rate: float
    exams_per_second: float
    waiting_share: float


class Trainer:
    def __init__(self, recipe: Recipe, loader: Loader) -> None:
        self.recipe = recipe
        self.loader = loader
        manifest = loader.manifest
        for split in ("train", "validation"):
            if not len(manifest.labelled(split)):
                raise TrainingError(f"The {split} split has no labelled exam with a frontal image.")
        self.rank = distributed.get_rank() if distributed.is_initialized() else 0
        self.processes = distributed.get_world_size() if distributed.is_initialized() else 1
        if recipe.batch_size < 2 * self.processes:
            raise TrainingError(f"{self.processes} GPUs need a batch_size of two for each.")

        torch.manual_seed(recipe.seed)
        self.order = decoding_order(manifest, recipe)
        self.net = Net(recipe, self.order).placed(loader.device)
        if recipe.schedule == "one-cycle" and recipe.loss == "plain":
            start_at_prevalence(self.net, manifest)
        self.optimiser = torch.optim.AdamW(
            self.net.parameters(),
            eps=recipe.adam_epsilon,
            weight_decay=recipe.weight_decay,
            fused=True,
        )
        self.plan = BatchPlan(manifest, recipe)
        self.schedule = Schedule(recipe, self.plan.batches)
        self._validation = validation_rows(manifest, recipe)
        self._forward: Any = self.net
        if self.processes > 1:
            self._forward = nn.parallel.DistributedDataParallel(self.net)
        if recipe.compile:
            self._forward = torch.compile(self._forward)

    def fit(self, folder: RunFolder) -> Iterator[Event]:
        schedule = self.schedule
        if folder.checkpoint.exists():
            for epoch in checkpoints.load_checkpoint(folder.checkpoint, self.net, self.optimiser):
                schedule.record(epoch)
        yield Started(list(schedule.history), self._device_name())
        while not schedule.finished:
            started = time.perf_counter()
            number = len(schedule.history)
            steps = yield from self.train_epoch(number)
            loss, validation = self._judge_epoch(steps.loss)
            if not math.isfinite(loss + validation.loss):
                raise TrainingError(
                    "The loss is no longer a number. Clone the run with a lower learning_rate."
                )
            epoch = Epoch(
                epoch=number + 1,
                loss=loss,
                learning_rate=steps.learning_rate,
                exams_per_second=steps.exams_per_second,
                waiting_share=steps.waiting_share,
                validation=validation,
                seconds=time.perf_counter() - started,
            )
            improved = schedule.record(epoch)
            if self.rank == 0:
                for metric in improved:
                    checkpoints.save_weights(folder.best(metric), self.net)
                checkpoints.save_checkpoint(
                    folder.checkpoint, self.net, self.optimiser, schedule.history
                )
            yield epoch

    def train_epoch(self, number: int) -> Generator[Stepped, None, StepFigures]:
        """Yields steps, and returns the epoch's figures."""
        recipe = self.recipe
        batches = self.plan.batches
        torch.manual_seed(
            int(np.random.default_rng([recipe.seed, number, self.rank]).integers(2**62))
        )
        self.net.train()
        own_share = self.plan.epoch(number)[:, self.rank :: self.processes]
        total = torch.zeros((), device=self.loader.device)
        started = reported = stepped = time.perf_counter()
        waited = rate = 0.0
        for index, batch in enumerate(self.loader.batches(own_share)):
            waited += time.perf_counter() - stepped
            rate = self.schedule.learning_rate(number * batches + index)
            total += self.step(batch, rate)
            if time.perf_counter() - reported > REPORT_SECONDS:
                reported = time.perf_counter()
                yield Stepped(epoch=number + 1, share=(number + index / batches) / recipe.epochs)
            stepped = time.perf_counter()
        # The one place in an epoch where the host waits for the device.
        loss = total.item() / batches
        seconds = time.perf_counter() - started
        return StepFigures(loss, rate, batches * recipe.batch_size / seconds, waited / seconds)

    def step(self, batch: Batch, rate: float) -> Tensor:
        images = training_input(batch, self.recipe)
        with mixed_precision(self.loader.device):
            logits = self._forward(images, batch.labels)
        entropies = cross_entropies(logits, batch.labels)
        loss = mean_loss(entropies, batch.labels, self.recipe.loss == "weighted")
        self.optimiser.param_groups[0]["lr"] = rate
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
        return loss.detach()

    def _validate(self) -> Validation:
        rough = replace(self.recipe, marginal_samples=VALIDATION_SAMPLES)
        scores = score_exams(self.net, rough, self.loader, self._validation)
        labels = self.loader.manifest.labels[self._validation]
        weighted = self.recipe.loss == "weighted"
        loss = mean_loss(torch.from_numpy(scores.entropies), torch.from_numpy(labels), weighted)
        return Validation(loss=loss.item(), **vars(summarise(scores, labels)))

    def _judge_epoch(self, loss: float) -> tuple[float, Validation]:
        """The first process's loss and validation, so that all take the same decisions."""
        box: list[Any] = [loss, self._validate() if self.rank == 0 else None]
        if self.processes > 1:
            distributed.broadcast_object_list(box)
        return box[0], box[1]

    def _device_name(self) -> str:
        device = self.loader.device
        name = torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU"
        return name if self.processes == 1 else f"{self.processes} x {name}"
