"""The training loop. It yields its progress, and can be resumed after any epoch."""

import math
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ml import checkpoints
from ml.augment import training_input
from ml.devices import training_type
from ml.errors import TrainingError
from ml.events import Event, Started, Stepped
from ml.loading import Batch, Loader, to_device
from ml.loss import cross_entropies, mean_loss
from ml.manifest import Rows
from ml.metrics import summarise
from ml.nets import Net, decoding_order, start_at_prevalence
from ml.predict import score_exams
from ml.processes import gathered, own_rank, process_count, share_buffers
from ml.recipes import Recipe
from ml.results import Epoch, Validation
from ml.run_folder import RunFolder
from ml.sampling import BatchPlan, validation_rows
from ml.schedule import Schedule
from ml.scores import Scores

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
        self.rank = own_rank()
        self.processes = process_count()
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
        self.precision = training_type(loader.device) if recipe.mixed_precision else torch.float32
        # Small gradients vanish in float16 unless the loss is scaled up.
        self.scaler = torch.GradScaler(loader.device.type, enabled=self.precision == torch.float16)
        self.plan = BatchPlan(manifest, recipe)
        self.schedule = Schedule(recipe, self.plan.batches)
        self._validation = validation_rows(manifest, recipe)
        self._forward: Any = self.net
        if self.processes > 1:
            # Some weights get no gradient, such as a transformer's mask token.
            self._forward = nn.parallel.DistributedDataParallel(
                self.net, find_unused_parameters=True
            )
        if recipe.compile:
            self._forward = torch.compile(self._forward)

    def fit(self, folder: RunFolder) -> Iterator[Event]:
        schedule = self.schedule
        if folder.checkpoint.exists():
            self._resume(folder)
        yield Started(list(schedule.history), self._device_name())
        while not schedule.finished:
            started = time.perf_counter()
            number = len(schedule.history)
            steps = yield from self.train_epoch(number)
            loss = float(np.mean(gathered(steps.loss)))
            if not math.isfinite(loss):
                raise self._diverged()
            validation = self._validate()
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
                checkpoints.save_checkpoint(
                    folder.checkpoint, self.net, self.optimiser, self.scaler, schedule.history
                )
            self._keep_as_best(folder, improved)
            yield epoch

    def _resume(self, folder: RunFolder) -> None:
        improved: list[str] = []
        saved = checkpoints.load_checkpoint(
            folder.checkpoint, self.net, self.optimiser, self.scaler
        )
        for epoch in saved:
            improved = self.schedule.record(epoch)
        # The best weights are written after the checkpoint, so a kill may have come between them.
        # The other order would leave those of an epoch that a GPU does not repeat exactly.
        self._keep_as_best(folder, improved)

    def _keep_as_best(self, folder: RunFolder, metrics: list[str]) -> None:
        if self.rank == 0:
            for metric in metrics:
                checkpoints.save_weights(folder.best(metric), self.net)

    def train_epoch(self, number: int) -> Generator[Stepped, None, StepFigures]:
        """Yields steps, and returns the epoch's figures."""
        recipe = self.recipe
        batches = self.plan.batches
        torch.manual_seed(
            int(np.random.default_rng([recipe.seed, number, self.rank]).integers(2**62))
        )
        self.net.train()
        planned = self.plan.epoch(number)
        own_share = planned[:, self.rank :: self.processes]
        total = torch.zeros((), device=self.loader.device)
        started = reported = stepped = time.perf_counter()
        waited = rate = 0.0
        for index, batch in enumerate(self.loader.batches(own_share)):
            waited += time.perf_counter() - stepped
            rate = self.schedule.learning_rate(number * batches + index)
            total += self.step(batch, planned[index], rate)
            if time.perf_counter() - reported > REPORT_SECONDS:
                reported = time.perf_counter()
                yield Stepped(epoch=number + 1, share=(number + index / batches) / recipe.epochs)
            stepped = time.perf_counter()
        # The one place in an epoch where the host waits for the device.
        loss = total.item() / batches
        seconds = time.perf_counter() - started
        return StepFigures(loss, rate, batches * recipe.batch_size / seconds, waited / seconds)

    def step(self, batch: Batch, whole: Rows, rate: float) -> Tensor:
        """`batch` is this process's share of the rows in `whole`."""
        images = training_input(batch, self.recipe)
        is_mixed = self.precision != torch.float32
        with torch.autocast(self.loader.device.type, self.precision, enabled=is_mixed):
            logits = self._forward(images, batch.labels)
        loss = self._share_of_loss(cross_entropies(logits, batch.labels), whole)
        self.optimiser.param_groups[0]["lr"] = rate
        self.optimiser.zero_grad()
        self.scaler.scale(loss).backward()
        self.scaler.step(self.optimiser)
        self.scaler.update()
        return loss.detach()

    def _share_of_loss(self, entropies: Tensor, whole: Rows) -> Tensor:
        """Its mean over the processes is the whole batch's loss, however the labels fall.

        A share's own count of positives would weight them differently on each number of GPUs.
        """
        labels = torch.from_numpy(self.loader.manifest.labels[whole].astype(np.float32))
        placed = entropies.new_zeros(labels.shape)
        placed[self.rank :: self.processes] = entropies
        weighted = self.recipe.loss == "weighted"
        return mean_loss(placed, to_device(labels, placed.device), weighted) * self.processes

    def _validate(self) -> Validation:
        """Each process scores a share, and all get the same figures and take the same decisions."""
        share_buffers(self.net)
        rough = replace(self.recipe, marginal_samples=VALIDATION_SAMPLES)
        rows = np.array_split(self._validation, self.processes)[self.rank]
        own = score_exams(self.net, rough, self.loader, rows) if len(rows) else None
        shares = [vars(share).values() for share in gathered(own) if share]
        scores = Scores(*(np.concatenate(column) for column in zip(*shares, strict=True)))
        if not np.isfinite(scores.entropies).all():
            raise self._diverged()
        labels = self.loader.manifest.labels[self._validation]
        weighted = self.recipe.loss == "weighted"
        loss = mean_loss(torch.from_numpy(scores.entropies), torch.from_numpy(labels), weighted)
        return Validation(loss=loss.item(), **vars(summarise(scores, labels)))

    def _diverged(self) -> TrainingError:
        advice = "a lower learning_rate"
        if self.precision == torch.float16:
            advice += ", or with mixed_precision=false, since this GPU's float16 can overflow"
        return TrainingError(f"The loss is no longer a number. Clone the run with {advice}.")

    def _device_name(self) -> str:
        device = self.loader.device
        name = torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU"
        return name if self.processes == 1 else f"{self.processes} x {name}"
