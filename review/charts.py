import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from django.http import HttpResponse

from common.charts import BLUE, GREY, ORANGE, svg_chart
from review.results import THE_MODEL, QuestionResult
from review.stats.verdicts import NO_VERDICT
from review.tables import Entry

if TYPE_CHECKING:
    from matplotlib.figure import Figure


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
            labels.append(label)
            axes.plot([result.ci_low or 0, result.ci_high or 0], [row, row], color=colour)
            axes.plot(result.delta or 0, row, "s", color=colour)
        axes.set_yticks(range(len(shown)), labels)
        axes.set_ylim(max(len(shown), 1) - 0.4, -0.6)
        axes.set_xlabel("Model minus average radiologist, in agreement rate, with 95% interval")
        axes.grid(visible=False, axis="y")
        if shown and not name_studies:
            axes.set_title(shown[0].study_label)

    return svg_chart(draw, 8, 1.1 + 0.32 * len(shown))


def readers_on_roc(result: QuestionResult) -> HttpResponse:
    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.axline((0, 0), slope=1, color=GREY, linestyle=":", linewidth=1)
        if result.roc:
            axes.plot(*result.roc, color=BLUE, label=f"model, AUC {result.auc:.3f}")
        for row, marker in zip(result.accuracy or [], itertools.cycle("o^vDPX*<>")):
            if row.sensitivity is not None and row.specificity is not None:
                colour = BLUE if row.reader == THE_MODEL else ORANGE
                axes.plot(
                    1 - row.specificity, row.sensitivity, marker, color=colour, label=row.reader
                )
        axes.set(title=result.finding, xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
        axes.set(xlabel="1 \N{MINUS SIGN} specificity", ylabel="Sensitivity")
        if axes.get_legend_handles_labels()[0]:
            axes.legend(loc="lower right")

    return svg_chart(draw, 4.6, 4.4)
