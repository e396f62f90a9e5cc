import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from django.http import HttpResponse

from common.charts import BLUE, GREY, ORANGE, svg_chart
from ml.roc import Floats
from review.results import AIDED, THE_MODEL, UNAIDED, QuestionResult
from review.stats.accuracy import Accuracy
from review.stats.verdicts import NO_VERDICT
from review.tables import Entry

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CURVES: dict[str, dict[str, Any]] = {
    AIDED: {"color": ORANGE},
    UNAIDED: {"color": GREY, "linestyle": "--"},
}
POINTS: dict[str, dict[str, Any]] = {
    AIDED: {"color": ORANGE},
    UNAIDED: {"color": GREY, "markerfacecolor": "none"},
}

LABEL_WIDTH = 44  # in letters; a longer line would squeeze the plot


def forest_plot(entries: Sequence[Entry], name_studies: bool = False) -> HttpResponse:
    shown = [entry for entry in entries if entry.result.ci_low is not None]

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.axvline(0, color=GREY, linewidth=1)
        labels = []
        for row, entry in enumerate(shown):
            result = entry.result
            label = f"{result.finding}, {entry.study_label}" if name_studies else result.finding
            colour = BLUE
            if result.verdict.startswith(NO_VERDICT):
                label += f" ({NO_VERDICT})"
                colour = GREY
            labels.append(textwrap.fill(label, LABEL_WIDTH, max_lines=3))
            axes.plot([result.ci_low or 0, result.ci_high or 0], [row, row], color=colour)
            axes.plot(result.delta or 0, row, "s", color=colour)
        axes.set_yticks(range(len(shown)), labels)
        axes.set_ylim(max(len(shown), 1) - 0.4, -0.6)
        axes.set_xlabel("Model minus average radiologist, in agreement rate, with 95% interval")
        axes.grid(visible=False, axis="y")
        if shown and not name_studies:
            axes.set_title(shown[0].study_label)

    return svg_chart(draw, 8, 1.1 + (0.5 if name_studies else 0.32) * len(shown))


def readers_on_roc(result: QuestionResult, study_label: str, baseline: str) -> HttpResponse:
    """A reader's point has their number. `baseline` is the treatment of `result.accuracy`."""
    readers = [row for row in result.accuracy or [] if row.reader != THE_MODEL]
    points = {baseline: _points(readers)}
    if result.aided_accuracy:
        points[AIDED] = _points(result.aided_accuracy)

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.axline((0, 0), slope=1, color=GREY, linestyle=":", linewidth=1)
        if result.roc:
            axes.plot(*result.roc, color=BLUE, label=f"model, AUC {result.auc:.3f}")
        if of_model := [row for row in result.accuracy or [] if row.reader == THE_MODEL]:
            axes.plot(*_points(of_model).T, "s", color=BLUE, label="model at its threshold")
        for treatment, (false, true) in (result.readers_roc or {}).items():
            label = f"readers {treatment}, mean AUC {np.trapezoid(true, false):.3f}"
            axes.plot(false, true, **CURVES[treatment], linewidth=1, label=label)
        if len(points) > 1:
            pairs = np.stack(list(points.values()))
            axes.plot(pairs[:, :, 0], pairs[:, :, 1], color=GREY, alpha=0.4, linewidth=0.6)
        for treatment, own in points.items():
            axes.plot(*own.T, "o", **POINTS[treatment], ms=5, label=f"one reader, {treatment}")
        for number, place in enumerate(points[baseline], 1):
            axes.annotate(str(number), place, (4, -8), textcoords="offset points", fontsize=7)
        title = textwrap.fill(f"{study_label}: {result.finding}", 55)
        axes.set(title=title, xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
        axes.set(xlabel="1 \N{MINUS SIGN} specificity", ylabel="Sensitivity")
        axes.legend(loc="lower right", fontsize=8)

    return svg_chart(draw, 4.6, 4.4)


def _points(rows: Sequence[Accuracy]) -> Floats:
    """False and true positive rates. NaN, where one is undefined, is not drawn."""
    rates = np.array([[row.specificity, row.sensitivity] for row in rows], float).reshape(-1, 2)
    return np.column_stack([1 - rates[:, 0], rates[:, 1]])
