"""A run's figures, as `results.json` and its history hold them. An undefined value is None."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

Curve = list[list[float]]  # its x values, then its y values
CURVES = ("roc", "precision_recall", "reliability")


@dataclass
class Summary:
    auc: float | None  # the mean over the findings that have one
    nll: float | None
    dice: float | None
    pess: float | None
    pcss: float | None

    def value_of(self, metric: str) -> float | None:
        return getattr(self, metric)


SUMMARY_METRICS = tuple(metric.name for metric in dataclasses.fields(Summary))


@dataclass
class Validation(Summary):
    loss: float


@dataclass
class Epoch:
    epoch: int  # from 1
    loss: float
    learning_rate: float
    exams_per_second: float
    waiting_share: float  # of the time, spent waiting for images
    validation: Validation
    seconds: float

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        fields = dict(stored)
        fields["validation"] = Validation(**stored["validation"])
        return cls(**fields)


@dataclass(kw_only=True)
class Discrimination:
    """How well scores tell the exams that have something from those that do not."""

    positives: int
    auc: float | None
    interval: tuple[float, float] | None
    equal_accuracy: float | None = None
    average_precision: float | None = None
    roc: Curve | None = None
    precision_recall: Curve | None = None


@dataclass(kw_only=True)
class FindingResults(Discrimination):
    name: str
    brier: float | None = None
    reliability: Curve | None = None


@dataclass
class Subgroup:
    name: str
    exams: int
    positives: list[int]  # by finding
    aucs: list[float | None]  # by finding
    auc: float | None


@dataclass
class ShortFindings:
    """The findings that have fewer positives in a subset than the recipe asks for."""

    validation: list[str]
    test: list[str]


@dataclass
class CrossValidation:
    """Within the training patients, of a head on cached features."""

    folds: int
    exams: int
    auc: float | None  # the mean, of out-of-fold scores
    penalty: float  # the one that it chose


@dataclass
class RunResults:
    """On the test exams. All but `summary` describes the saved weights, of `best_epoch`."""

    exams: int
    # Where a recipe keeps several checkpoints, each metric is from the one that was best at it.
    summary: Summary
    findings: list[FindingResults]
    no_finding: Discrimination
    subgroups: list[Subgroup]
    best_epoch: int
    short: ShortFindings
    # Readroom 0.1.0 stored neither of these. `ml.earlier_results` works them out.
    summary_epochs: dict[str, int] = field(default_factory=dict)  # by metric
    saved_weights_summary: Summary | None = None
    cross_validation: CrossValidation | None = None

    @property
    def mixes_checkpoints(self) -> bool:
        return any(epoch != self.best_epoch for epoch in self.summary_epochs.values())

    def to_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self, dict_factory=_without_missing_curves)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        own_summary = stored.get("saved_weights_summary")
        folded = stored.get("cross_validation")
        return cls(
            exams=stored["exams"],
            summary=Summary(**stored["summary"]),
            findings=[FindingResults(**each) for each in stored["findings"]],
            no_finding=Discrimination(**stored["no_finding"]),
            subgroups=[Subgroup(**each) for each in stored["subgroups"]],
            best_epoch=stored["best_epoch"],
            short=ShortFindings(**stored["short"]),
            summary_epochs=stored.get("summary_epochs", {}),
            saved_weights_summary=Summary(**own_summary) if own_summary else None,
            cross_validation=CrossValidation(**folded) if folded else None,
        )


def _without_missing_curves(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: value for name, value in pairs if value is not None or name not in CURVES}
