from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from django.http import HttpResponse
from django.utils.text import Truncator

from common.charts import BLUE, GREY, ORANGE, svg_chart
from validation.reports.models import Validation
from validation.reports.results import Figures, FindingResult, Group
from validation.stats.calibration import Bin
from validation.stats.intervals import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

WIDTH, ROW = 11, 0.24  # inches
LONGEST_NAME = 40
GUIDE: dict[str, Any] = {"color": GREY, "linestyle": ":", "linewidth": 1}
Pick = Callable[[Figures], Estimate | None]
MEASURES: dict[str, Pick] = {
    "AUC": lambda figures: figures.auc,
    "Sensitivity": lambda figures: figures.point.sensitivity if figures.point else None,
    "Specificity": lambda figures: figures.point.specificity if figures.point else None,
}


def overview(validation: Validation) -> HttpResponse:
    findings = validation.results.judged
    is_paired = bool(validation.results.compared)

    def draw(figure: "Figure") -> None:
        panels = figure.subplots(1, 4 if is_paired else 3, sharey=True)
        for axes, (title, pick) in zip(panels, MEASURES.items(), strict=False):
            for row, finding in enumerate(findings):
                _mark(axes, row, pick(finding), BLUE, finding.is_small)
            axes.set_title(title)
            axes.set_xlim(min(axes.get_xlim()[0], 0.48), 1.01)
        panels[0].axvline(0.5, **GUIDE)
        if is_paired:
            for row, finding in enumerate(findings):
                if finding.comparison:
                    gap = finding.comparison.auc
                    estimate = Estimate(gap.value, gap.low, gap.high)
                    _mark(panels[3], row, estimate, ORANGE, finding.is_small)
            panels[3].axvline(0, **GUIDE)
            panels[3].set_title("AUC minus the other model's")
            panels[3].locator_params(axis="x", nbins=5)
        _name_rows(panels[0], [finding.name for finding in findings])

    return svg_chart(draw, WIDTH, 0.9 + ROW * len(findings))


def curves(finding: FindingResult) -> HttpResponse:
    def draw(figure: "Figure") -> None:
        roc, precision, *rest = figure.subplots(1, 3 if finding.calibration else 2)
        square = {"xlim": (-0.01, 1.01), "ylim": (-0.01, 1.02)}
        roc.set(title="ROC", xlabel="1 \N{MINUS SIGN} specificity", ylabel="Sensitivity", **square)
        roc.axline((0, 0), slope=1, **GUIDE)
        precision.set(title="Precision and recall", xlabel="Sensitivity", ylabel="PPV", **square)
        if finding.curves and finding.prevalence:
            own = finding.curves
            roc.plot([0, *own.false_alarms], [0, *own.sensitivity], color=BLUE)
            steps = [0, *own.sensitivity], [own.precision[0], *own.precision]
            precision.step(*steps, where="pre", color=BLUE)
            precision.axhline(finding.prevalence.value, **GUIDE)
        point = finding.point
        if point and point.sensitivity and point.specificity:
            dot = {"marker": "o", "linestyle": "", "color": ORANGE, "label": "at the threshold"}
            roc.plot(1 - point.specificity.value, point.sensitivity.value, **dot)
            roc.legend(loc="lower right")
            if point.ppv:
                precision.plot(point.sensitivity.value, point.ppv.value, **dot)
        if finding.calibration:
            _calibration(rest[0], finding.calibration.bins)

    return svg_chart(draw, WIDTH if finding.calibration else WIDTH * 2 / 3, 3.4)


def subgroups(finding: FindingResult) -> HttpResponse:
    rows: list[tuple[str, Group | None]] = []
    for breakdown in finding.breakdowns:
        rows.append((breakdown.title, None))
        rows += [(group.name, group) for group in breakdown.groups]

    def draw(figure: "Figure") -> None:
        panels = figure.subplots(1, 3, sharey=True)
        for axes, (title, pick) in zip(panels, MEASURES.items(), strict=True):
            for row, (_, group) in enumerate(rows):
                if group:
                    colour = ORANGE if group.is_below(finding) else BLUE
                    _mark(axes, row, pick(group), colour, group.is_small)
            if whole := pick(finding):
                axes.axvline(whole.value, **GUIDE)
            axes.set_title(title)
            axes.set_xlim(max(axes.get_xlim()[0], -0.01), min(axes.get_xlim()[1], 1.01))
        names = [f"{name} (small)" if group and group.is_small else name for name, group in rows]
        _name_rows(panels[0], names)
        for label, (_, group) in zip(panels[0].get_yticklabels(), rows, strict=True):
            label.set_fontweight("normal" if group else "bold")

    return svg_chart(draw, WIDTH, 0.9 + ROW * len(rows))


def months(finding: FindingResult) -> HttpResponse:
    dates = np.array([month.name for month in finding.months], "datetime64[M]")

    def series(axes: "Axes", pick: Pick, colour: str, label: str, scale: int = 1) -> None:
        estimates = [pick(month) for month in finding.months]
        rows = [(e.value, e.low, e.high) if e else (np.nan,) * 3 for e in estimates]
        values, lows, highs = scale * np.array(rows).reshape(-1, 3).T
        small = np.array([month.is_small for month in finding.months], bool)
        axes.vlines(dates, lows, highs, color=colour, alpha=0.3)
        dots = {"marker": "o", "markersize": 3.5, "linestyle": "", "color": colour}
        axes.plot(dates[~small], values[~small], label=label, **dots)
        axes.plot(dates[small], values[small], markerfacecolor="white", **dots)

    def draw(figure: "Figure") -> None:
        from matplotlib.dates import AutoDateLocator, DateFormatter

        auc, shares, volume = figure.subplots(3, 1, sharex=True)
        series(auc, MEASURES["AUC"], BLUE, "AUC")
        if finding.auc:
            auc.axhline(finding.auc.value, **GUIDE)
        series(shares, MEASURES["Sensitivity"], BLUE, "sensitivity")
        series(shares, MEASURES["Specificity"], ORANGE, "specificity")
        series(volume, lambda own: own.prevalence, BLUE, "positive", 1000)
        series(volume, lambda own: own.point.alerts if own.point else None, ORANGE, "alerts", 1000)
        auc.set_title("AUC")
        for axes, title in ((shares, "At the threshold"), (volume, "In 1,000 exams")):
            axes.set_title(title)
            axes.legend(loc="lower right", bbox_to_anchor=(1, 0.96), ncols=2, borderaxespad=0)
        volume.xaxis.set_major_locator(AutoDateLocator(minticks=1, maxticks=13))
        volume.xaxis.set_major_formatter(DateFormatter("%Y-%m"))

    return svg_chart(draw, WIDTH, 5.2)


def _calibration(axes: "Axes", bins: Sequence[Bin]) -> None:
    predicted = [each.predicted for each in bins]
    lows, highs = [each.observed.low for each in bins], [each.observed.high for each in bins]
    axes.axline((0, 0), slope=1, **GUIDE)
    axes.vlines(predicted, lows, highs, color=BLUE, alpha=0.4)
    axes.plot(predicted, [each.observed.value for each in bins], "o-", color=BLUE, markersize=4)
    top = 1.05 * max(*predicted, *highs)
    axes.set(xlim=(0, top), ylim=(0, top), title="Calibration, in tenths")
    axes.set(xlabel="Mean probability given", ylabel="Share that is positive")


def _mark(axes: "Axes", row: int, estimate: Estimate | None, colour: str, is_small: bool) -> None:
    if estimate:
        axes.hlines(row, estimate.low, estimate.high, color=colour, alpha=0.5 if is_small else 1)
        face = "white" if is_small else colour
        axes.plot(estimate.value, row, "o", color=colour, markerfacecolor=face, markersize=5)


def _name_rows(axes: "Axes", names: list[str]) -> None:
    axes.set_yticks(range(len(names)), [Truncator(name).chars(LONGEST_NAME) for name in names])
    axes.set_ylim(max(len(names), 1) - 0.4, -0.6)
    for panel in axes.figure.axes:
        panel.tick_params(axis="y", length=0)
        panel.grid(False, axis="y")
