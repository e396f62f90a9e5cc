"""The learning rate, the best checkpoints and the early stop, from the validation history."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from ml.metrics import LOWER_IS_BETTER
from ml.recipes import Recipe
from ml.results import SUMMARY_METRICS, Epoch

WARM_UP = 0.15


@dataclass
class Schedule:
    """All state follows from `history`, so a checkpoint need store nothing else."""

    recipe: Recipe
    epoch_batches: int
    history: list[Epoch] = field(default_factory=list)
    best_epoch: dict[str, int] = field(default_factory=dict)
    _cuts: int = 0
    _last_cut: int = 0

    def learning_rate(self, step: int) -> float:
        recipe = self.recipe
        if recipe.schedule == "plateau":
            return recipe.learning_rate * recipe.plateau_factor**self._cuts
        done = (step + 0.5) / (recipe.epochs * self.epoch_batches)
        cosine = (1 + math.cos(math.pi * (done - WARM_UP) / (1 - WARM_UP))) / 2
        return recipe.learning_rate * (done / WARM_UP if done < WARM_UP else cosine)

    def record(self, epoch: Epoch) -> list[str]:
        """Add an epoch's figures. Returns the kept metrics for which it is the best so far."""
        number = len(self.history)
        self.history.append(epoch)
        for metric in {"loss", *self.recipe.keep_best}:
            if self._beats_best(metric, epoch.validation.value_of(metric)):
                self.best_epoch[metric] = number
        if number - max(self.best_epoch["loss"], self._last_cut) >= self.recipe.plateau_epochs:
            self._cuts += 1
            self._last_cut = number
        return [metric for metric in self.recipe.keep_best if self.best_epoch[metric] == number]

    @property
    def finished(self) -> bool:
        since_best = len(self.history) - 1 - max(self.best_epoch.values(), default=-1)
        stalled = 0 < self.recipe.early_stop <= since_best * self.epoch_batches
        return stalled or len(self.history) >= self.recipe.epochs

    def _beats_best(self, metric: str, value: float | None) -> bool:
        if metric not in self.best_epoch:
            return True
        best = self.history[self.best_epoch[metric]].validation.value_of(metric)
        if value is None or best is None:
            return best is None
        return value < best if metric in LOWER_IS_BETTER else value > best


def summary_epochs(recipe: Recipe, history: Sequence[Epoch]) -> dict[str, int]:
    """For each metric of a run's summary, the epoch whose checkpoint it is measured on."""
    schedule = Schedule(recipe, epoch_batches=1)
    for epoch in history:
        schedule.record(epoch)
    epochs = {}
    for metric in SUMMARY_METRICS:
        kept_for = metric if metric in recipe.keep_best else recipe.keep_best[0]
        epochs[metric] = history[schedule.best_epoch[kept_for]].epoch
    return epochs
