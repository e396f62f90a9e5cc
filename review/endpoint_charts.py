"""Figures of comparisons between treatments, or between a model and readers."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from django.http import HttpResponse

from common.charts import BLUE, GREY, ORANGE, svg_chart
from review.results import EndpointResult, Standing
from review.statements import comparison_name
from review.stats.mrmc import Mrmc
from review.stats.readings import Endpoint
from review.wording import SHARES, difference_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

NAMES = {
    Endpoint.AUC: "AUC",
    Endpoint.SENSITIVITY: "Sensitivity (%)",
    Endpoint.SPECIFICITY: "Specificity (%)",
    Endpoint.TIME: "Mean reading time (s)",
}
DIFFERENCES = {
    Endpoint.AUC: "Difference in AUC",
    Endpoint.SENSITIVITY: "Difference in sensitivity (percentage points)",
    Endpoint.SPECIFICITY: "Difference in specificity (percentage points)",
    Endpoint.TIME: "Difference in reading time (s)",
}


def comparison_plot(result: Mrmc, margin: float | None, title: str = "") -> HttpResponse:
    """Each reader under each treatment, beside the first treatment minus the second."""
    scale = _scale(result.endpoint)
    by_reader = scale * np.array(result.by_reader, float)
    # Of two treatments the second is the baseline, which belongs on the left.
    places = [1, 0] if len(result.treatments) == 2 else list(range(len(result.treatments)))

    def draw(figure: "Figure") -> None:
        left, right = figure.subplots(1, 2)
        lines = left.plot(places, by_reader.T, "o-", color=GREY, alpha=0.5, linewidth=0.8, ms=3)
        lines[0].set_label("one reader")
        for place, estimate in zip(places, result.estimates, strict=True):
            beside = place + (-0.12 if place == 0 else 0.12)
            [mean] = left.plot(beside, scale * estimate.value, "s", color=BLUE)
            if estimate.ci_low is not None and estimate.ci_high is not None:
                ends = [scale * estimate.ci_low, scale * estimate.ci_high]
                left.plot([beside, beside], ends, color=BLUE)
        mean.set_label("mean, with 95% CI")
        left.set_xticks(places, result.treatments)
        left.set(xlim=(-0.4, max(places) + 0.4), ylabel=NAMES[result.endpoint])
        left.grid(visible=False, axis="x")

        differences = by_reader[:, 0] - by_reader[:, 1]
        _zero_and_margin(right, result.endpoint, margin)
        heights = np.linspace(0.9, 1.5, len(differences))
        right.plot(differences, heights, "o", color=GREY, alpha=0.5, ms=3)
        _difference(right, result, 0.25, BLUE)
        right.set_title(difference_text(result, result.endpoint), fontsize=9)
        right.set_yticks([0.25, 1.2], ["mean", "readers"])
        first, second = result.treatments[:2]
        right.set(
            ylim=(-0.2, 1.7), xlabel=f"{DIFFERENCES[result.endpoint]},\n{first} minus {second}"
        )
        right.grid(visible=False, axis="y")
        figure.legend(loc="outside lower center", ncols=3)
        if title:
            figure.suptitle(title, x=0.01, ha="left", fontsize=10)

    return svg_chart(draw, 8, 3.8)


def endpoints_forest(rows: Sequence[EndpointResult], title: str) -> HttpResponse:
    """A panel for each endpoint, since their units differ."""
    panels = {
        endpoint: own
        for endpoint in Endpoint
        if (own := [row for row in rows if row.endpoint == endpoint and row.mrmc])
    }
    heights = [len(own) + 0.6 for own in panels.values()]

    def draw(figure: "Figure") -> None:
        figure.suptitle(title, x=0.01, ha="left", fontsize=10)
        if not panels:
            return
        grid = figure.subplots(len(panels), squeeze=False, height_ratios=heights)
        for [axes], (endpoint, own) in zip(grid, panels.items(), strict=True):
            _forest_panel(axes, endpoint, own)

    return svg_chart(draw, 8, 0.5 + 0.6 * len(panels) + 0.24 * sum(heights))


def _forest_panel(axes: "Axes", endpoint: Endpoint, rows: Sequence[EndpointResult]) -> None:
    margins = [row.non_inferiority.margin for row in rows if row.non_inferiority]
    _zero_and_margin(axes, endpoint, None)
    labels, figures = [], []
    for place, row in enumerate(rows):
        assert row.mrmc
        is_primary = row.standing == Standing.PRIMARY
        _difference(axes, row.mrmc, place, BLUE if is_primary else GREY)
        if row.non_inferiority:
            at = _margin_place(endpoint, margins[0])
            axes.plot([at, at], [place - 0.45, place + 0.45], color=ORANGE, linestyle="--")
        standing = "" if row.standing == Standing.SECONDARY else f" ({row.standing})"
        labels.append(f"{row.finding or 'whole case'}, {comparison_name(row)}{standing}")
        figures.append(difference_text(row.mrmc, endpoint))
    axes.set_yticks(range(len(rows)), labels)
    axes.set(ylim=(len(rows) - 0.2, -0.8), xlabel=f"{DIFFERENCES[endpoint]}, with 95% CI")
    axes.grid(visible=False, axis="y")
    beside = axes.secondary_yaxis("right")
    beside.set_yticks(range(len(rows)), figures)
    beside.tick_params(length=0)
    beside.spines["right"].set_visible(False)


def _difference(axes: "Axes", result: Mrmc, height: float, colour: str) -> None:
    scale = _scale(result.endpoint)
    axes.plot(scale * result.difference, height, "s", color=colour)
    if result.ci_low is not None and result.ci_high is not None:
        axes.plot([scale * result.ci_low, scale * result.ci_high], [height, height], color=colour)


def _zero_and_margin(axes: "Axes", endpoint: Endpoint, margin: float | None) -> None:
    axes.axvline(0, color=GREY, linewidth=1)
    axes.locator_params(axis="x", nbins=6)
    if margin:
        at = _margin_place(endpoint, margin)
        axes.axvline(at, color=ORANGE, linestyle="--", linewidth=1, label="non-inferiority margin")


def _margin_place(endpoint: Endpoint, margin: float) -> float:
    return margin if endpoint == Endpoint.TIME else -margin * _scale(endpoint)


def _scale(endpoint: Endpoint) -> int:
    return 100 if endpoint in SHARES else 1
