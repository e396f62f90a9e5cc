import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from django.http import HttpResponse
from django.utils.text import Truncator, capfirst

from common.charts import BLUE, GREY, ORANGE, svg_chart
from validation.reports.models import Validation
from validation.reports.results import AUC, SENSITIVITY, SPECIFICITY, FindingResult, Group
from validation.stats.calibration import Bin
from validation.stats.intervals import Difference, Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

WIDTH, ROW = 10, 0.22  # inches
LONGEST_NAME = 40
GUIDE: dict[str, Any] = {"color": GREY, "linestyle": ":", "linewidth": 1}
MEASURES = (AUC, SENSITIVITY, SPECIFICITY)


class Mark(NamedTuple):
    estimate: Estimate | Difference | None
    colour: str
    is_small: bool


def overview(validation: Validation) -> HttpResponse:
    findings = validation.results.judged
    names = [_short(capfirst(each.name)) for each in findings]
    is_paired = bool(validation.results.compared)

    def draw(figure: "Figure") -> None:
        panels = _forest(figure, names, len(MEASURES) + is_paired)
        for axes, measure in zip(panels, MEASURES, strict=False):
            _mark(axes, [Mark(each.estimate_of(measure), BLUE, each.is_small) for each in findings])
            axes.set_title(capfirst(measure))
            axes.set_xlim(min(axes.get_xlim()[0], 0.48), 1.01)
        panels[0].axvline(0.5, **GUIDE)
        if is_paired:
            _differences(panels[-1], findings)

    return svg_chart(draw, WIDTH, 0.9 + ROW * len(findings))


def curves(finding: FindingResult) -> HttpResponse:
    def draw(figure: "Figure") -> None:
        roc, precision, *rest = figure.subplots(1, 3 if finding.calibration else 2)
        square: dict[str, Any] = {"xlim": (-0.01, 1.01), "ylim": (-0.01, 1.02)}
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
            dot: dict[str, Any] = {"marker": "o", "linestyle": "", "color": ORANGE}
            place = 1 - point.specificity.value, point.sensitivity.value
            roc.plot(*place, label="at the threshold", **dot)
            roc.legend(loc="lower right")
            if point.ppv:
                precision.plot(point.sensitivity.value, point.ppv.value, **dot)
        if finding.calibration:
            _calibration(rest[0], finding.calibration.bins)

    return svg_chart(draw, WIDTH if finding.calibration else WIDTH * 2 / 3, 3.4)


def subgroups(finding: FindingResult) -> HttpResponse:
    rows: list[tuple[str, Group | None]] = []
    for breakdown in finding.breakdowns:
        rows.append((_short(breakdown.title), None))
        rows += [(_short(group.name), group) for group in breakdown.groups]

    names = [f"{name} (small)" if group and group.is_small else name for name, group in rows]

    def mark_of(group: Group | None, measure: str) -> Mark:
        if group is None:
            return Mark(None, BLUE, False)
        colour = ORANGE if measure in group.lower_measures(finding) else BLUE
        return Mark(group.estimate_of(measure), colour, group.is_small)

    def draw(figure: "Figure") -> None:
        panels = _forest(figure, names, len(MEASURES))
        for axes, measure in zip(panels, MEASURES, strict=True):
            _mark(axes, [mark_of(group, measure) for _, group in rows])
            if whole := finding.estimate_of(measure):
                axes.axvline(whole.value, **GUIDE)
            axes.set_title(capfirst(measure))
            axes.set_xlim(max(axes.get_xlim()[0], -0.01), min(axes.get_xlim()[1], 1.01))
        for label, (_, group) in zip(panels[0].get_yticklabels(), rows, strict=True):
            label.set_fontweight("normal" if group else "bold")

    return svg_chart(draw, WIDTH, 0.9 + ROW * len(rows))


def months(finding: FindingResult) -> HttpResponse:
    periods = finding.months
    dates = np.array([each.name for each in periods], "datetime64[M]").astype("datetime64[D]")
    small = np.array([each.is_small for each in periods], bool)

    def series(
        axes: "Axes", estimates: list[Estimate | None], colour: str, label: str, scale: int = 1
    ) -> None:
        rows = [(e.value, e.low, e.high) if e else (np.nan,) * 3 for e in estimates]
        values, lows, highs = scale * np.array(rows).reshape(-1, 3).T
        # As one broken line, which draws far faster than a line for each.
        ends = np.column_stack([lows, highs, np.full(len(lows), np.nan)])
        axes.plot(dates.repeat(3), ends.ravel(), color=colour, alpha=0.3)
        dots: dict[str, Any] = {"marker": "o", "markersize": 3.5, "linestyle": "", "color": colour}
        axes.plot(dates[~small], values[~small], label=label, **dots)
        axes.plot(dates[small], values[small], markerfacecolor="white", **dots)

    def draw(figure: "Figure") -> None:
        from matplotlib.dates import AutoDateLocator, DateFormatter

        auc, shares, volume = figure.subplots(3, 1, sharex=True)
        series(auc, [each.auc for each in periods], BLUE, AUC)
        if finding.auc:
            auc.axhline(finding.auc.value, **GUIDE)
        for measure, colour in ((SENSITIVITY, BLUE), (SPECIFICITY, ORANGE)):
            series(shares, [each.estimate_of(measure) for each in periods], colour, measure)
        alerts = [each.point.alerts if each.point else None for each in periods]
        series(volume, [each.prevalence for each in periods], BLUE, "positive", 1000)
        series(volume, alerts, ORANGE, "alerts", 1000)
        auc.set_title("AUC")
        for axes, title in ((shares, "At the threshold"), (volume, "In 1,000 exams")):
            axes.set_title(title)
            axes.legend(loc="lower right", bbox_to_anchor=(1, 0.96), ncols=2, borderaxespad=0)
        volume.xaxis.set_major_locator(AutoDateLocator(minticks=1, maxticks=13))
        volume.xaxis.set_major_formatter(DateFormatter("%Y-%m"))

    return svg_chart(draw, WIDTH, 5.2)


def _differences(axes: "Axes", findings: list[FindingResult]) -> None:
    marks = [
        Mark(each.comparison.auc if each.comparison else None, ORANGE, each.is_small)
        for each in findings
    ]
    _mark(axes, marks)
    axes.axvline(0, **GUIDE)
    axes.set_title("AUC minus the other's")
    # A small finding's interval may run off the panel, or it would squeeze the others into dots.
    gaps = [(mark.estimate, mark.is_small) for mark in marks if mark.estimate]
    if firm := [abs(end) for gap, is_small in gaps if not is_small for end in (gap.low, gap.high)]:
        reach = 1.1 * max(*firm, *(abs(gap.value) for gap, _ in gaps))
        axes.set_xlim(-reach, reach)


def _calibration(axes: "Axes", bins: Sequence[Bin]) -> None:
    predicted = [each.predicted for each in bins]
    lows, highs = [each.observed.low for each in bins], [each.observed.high for each in bins]
    axes.axline((0, 0), slope=1, **GUIDE)
    axes.vlines(predicted, lows, highs, color=BLUE, alpha=0.4)
    axes.plot(predicted, [each.observed.value for each in bins], "o-", color=BLUE, markersize=4)
    top = 1.05 * max(*predicted, *highs)
    axes.set(xlim=(0, top), ylim=(0, top), title="Calibration, in tenths")
    axes.set(xlabel="Mean probability given", ylabel="Share that is positive")


def _forest(figure: "Figure", names: list[str], count: int) -> list["Axes"]:
    """Panels with a row for each name. Sharing their axis would give each its own slow ticks."""
    panels = list(figure.subplots(1, count))
    for panel in panels:
        panel.set(yticks=[], ylim=(max(len(names), 1) - 0.4, -0.6))
        panel.locator_params(axis="x", nbins=5)
    panels[0].set_yticks(range(len(names)), names)
    panels[0].tick_params(axis="y", length=0)
    panels[0].grid(False, axis="y")
    return panels


def _mark(axes: "Axes", marks: list[Mark]) -> None:
    """One for each row."""
    for colour, is_small in itertools.product((BLUE, ORANGE), (False, True)):
        own = [
            (row, mark.estimate.value, mark.estimate.low, mark.estimate.high)
            for row, mark in enumerate(marks)
            if mark.estimate and (mark.colour, mark.is_small) == (colour, is_small)
        ]
        if own:
            rows, values, lows, highs = zip(*own, strict=True)
            axes.hlines(rows, lows, highs, color=colour, alpha=0.5 if is_small else 1)
            face = "white" if is_small else colour
            axes.plot(values, rows, "o", color=colour, markerfacecolor=face, markersize=5)


def _short(name: str) -> str:
    return Truncator(name).chars(LONGEST_NAME)
