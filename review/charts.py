import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from django.http import HttpResponse

from common.charts import BLUE, GREY, ORANGE, svg_chart
from review.tables import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def forest_plot(results: Sequence[Result], name_studies: bool) -> HttpResponse:
    shown = [result for result in results if result.get("ci_low") is not None]
    labels = [f"{r['finding']}, {r['study']}" if name_studies else r["finding"] for r in shown]

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        rows = range(len(shown))
        axes.axvline(0, color=GREY, linewidth=1)
        axes.hlines(rows, [r["ci_low"] for r in shown], [r["ci_high"] for r in shown], color=BLUE)
        axes.plot([result["delta"] for result in shown], rows, "s", color=BLUE)
        axes.set_yticks(rows, labels)
        axes.set_ylim(max(len(shown), 1) - 0.4, -0.6)
        axes.set_xlabel("Model minus average radiologist, in agreement rate, with 95% interval")
        axes.grid(visible=False, axis="y")
        if not name_studies and shown:
            axes.set_title(shown[0].get("study", ""))

    return svg_chart(draw, 8, 1.1 + 0.32 * len(shown))


def readers_on_roc(result: Result) -> HttpResponse:
    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.axline((0, 0), slope=1, color=GREY, linestyle=":", linewidth=1)
        if "roc" in result:
            axes.plot(*result["roc"], color=BLUE, label=f"model, AUC {result['auc']:.3f}")
        for row, marker in zip(result.get("accuracy", []), itertools.cycle("o^vDPX*<>")):
            if row["sensitivity"] is not None and row["specificity"] is not None:
                colour = BLUE if row["reader"] == "the model" else ORANGE
                axes.plot(
                    1 - row["specificity"],
                    row["sensitivity"],
                    marker,
                    color=colour,
                    label=row["reader"],
                )
        axes.set(title=result["finding"], xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
        axes.set(xlabel="1 \N{MINUS SIGN} specificity", ylabel="Sensitivity")
        axes.legend(loc="lower right")

    return svg_chart(draw, 4.6, 4.4)
