from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from django.http import HttpResponse

from common.charts import BLUE, GREY, ORANGE, svg_chart
from ml.results import Epoch, FindingResults
from training.comparison import FEWEST_POSITIVES, ComparedFinding

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Interval(NamedTuple):
    name: str
    value: float
    ends: tuple[float, float] | None


def training_curves(history: list[Epoch]) -> HttpResponse:
    epochs = [each.epoch for each in history]
    dots = {"marker": "o", "markersize": 3} if len(epochs) < 50 else {}

    def draw(figure: "Figure") -> None:
        loss, auc, rate = figure.subplots(1, 3)
        loss.plot(epochs, [each.loss for each in history], color=BLUE, label="training", **dots)
        validation = [each.validation for each in history]
        loss.plot(
            epochs, [each.loss for each in validation], color=ORANGE, label="validation", **dots
        )
        loss.legend()
        auc.plot(epochs, np.array([each.auc for each in validation], float), color=ORANGE, **dots)
        rate.plot(epochs, [each.learning_rate for each in history], color=GREY, **dots)
        for axes, title in ((loss, "Loss"), (auc, "Mean validation AUC"), (rate, "Learning rate")):
            axes.set(title=title, xlabel="Epoch")
            axes.locator_params(axis="x", integer=True, min_n_ticks=1)

    return svg_chart(draw, 11, 2.7)


def finding_curves(finding: FindingResults) -> HttpResponse:
    def draw(figure: "Figure") -> None:
        roc, precision, calibration = figure.subplots(1, 3)
        roc.set(title="ROC", xlabel="1 \N{MINUS SIGN} specificity", ylabel="Sensitivity")
        precision.set(
            title="Precision and recall", xlabel="Recall", ylabel="Precision", ylim=(0, 1.02)
        )
        calibration.set(
            title="Calibration, in fifths", xlabel="Predicted share", ylabel="Labelled share"
        )
        for axes in (roc, calibration):
            axes.axline((0, 0), slope=1, color=GREY, linestyle=":", linewidth=1)
        calibration.locator_params(nbins=5)
        if finding.roc and finding.precision_recall:
            roc.plot(*finding.roc, color=BLUE)
            precision.plot(*finding.precision_recall, color=BLUE, drawstyle="steps-post")
        if finding.reliability:
            calibration.plot(*finding.reliability, color=BLUE, marker="o")

    return svg_chart(draw, 11, 3.4)


def auc_scatter(rows: list[ComparedFinding], first: str, second: str) -> HttpResponse:
    """TextRay's Figure 2. Each finding is marked with its number in the label set."""

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        lowest = min([0.5, *(min(row.first, row.second) for row in rows)]) - 0.03
        axes.axline((1, 1), slope=1, color=GREY, linestyle=":", linewidth=1)
        for row in rows:
            place = row.second, row.first
            colour = BLUE if row.positives >= FEWEST_POSITIVES else GREY
            axes.scatter(*place, s=14, color=colour)
            axes.annotate(str(row.number), place, (3, 3), textcoords="offset points", color=colour)
        axes.set(xlim=(lowest, 1.03), ylim=(lowest, 1.03), aspect="equal")
        axes.set(xlabel=f"AUC, {second}", ylabel=f"AUC, {first}")

    return svg_chart(draw, 4.6, 4.6)


def auc_by_finding(findings: list[FindingResults]) -> HttpResponse:
    rows = [
        Interval(each.name, each.auc, each.interval)
        for each in findings
        if each.auc is not None and each.positives >= FEWEST_POSITIVES
    ]
    return _intervals(rows, "AUC", 0.5, width=8)


def auc_changes(findings: list[ComparedFinding]) -> HttpResponse:
    rows = []
    for each in findings:
        if each.positives >= FEWEST_POSITIVES:
            ends = None if each.low is None or each.high is None else (each.low, each.high)
            rows.append(Interval(each.name, each.difference, ends))
    return _intervals(rows, "Change in AUC", 0, width=4.6)


def _intervals(rows: list[Interval], label: str, chance: float, width: float) -> HttpResponse:
    """The highest at the top."""
    rows = sorted(rows, key=lambda row: row.value)

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.axvline(chance, color=GREY, linestyle=":", linewidth=1)
        for place, row in enumerate(rows):
            axes.plot(row.value, place, "o", color=BLUE, markersize=4)
            if row.ends:
                axes.hlines(place, *row.ends, color=BLUE, linewidth=1)
        axes.set_yticks(range(len(rows)), [row.name[:30] for row in rows])
        axes.set(xlabel=f"{label}, with its 95% interval", ylim=(-1, len(rows)))
        axes.locator_params(axis="x", nbins=6)

    return svg_chart(draw, width, 0.9 + 0.19 * len(rows))
