import itertools
import textwrap
from typing import TYPE_CHECKING

import numpy as np
from django.http import HttpResponse

from common.charts import BLUE, GREY, ORANGE, svg_chart
from review.stats.power import Plan
from review.stats.verdicts import FEW_CASES
from review.stats.widths import WidthPlan
from review.wording import aim_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def power_plot(plan: Plan) -> HttpResponse:
    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.axhline(plan.wanted_power, color=ORANGE, linewidth=1, label="wanted power")
        other_styles = itertools.cycle([":", "--", "-."])
        for curve in plan.curves:
            is_planned = curve.readers == plan.readers
            axes.plot(
                curve.cases,
                curve.power,
                color=BLUE if is_planned else GREY,
                linestyle="-" if is_planned else next(other_styles),
                label=f"{curve.readers} readers",
            )
        if plan.cases and plan.power:
            axes.plot(plan.cases, plan.power, "o", color=BLUE)
            place = plan.cases, plan.power
            axes.annotate(
                f"{plan.cases:,}", place, (5, -12), textcoords="offset points", color=BLUE
            )
        axes.set(xlabel="Cases", ylabel="Power", ylim=(0, 1.02), xlim=(0, None))
        axes.yaxis.set_major_formatter("{x:.0%}")
        axes.set_title(textwrap.fill(f"Power to {aim_text(plan)}", 75))
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), reverse=True)

    return svg_chart(draw, 7, 3.8)


def width_plot(plan: WidthPlan) -> HttpResponse:
    cases = np.linspace(FEW_CASES, plan.others[-1].cases, 200)

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.plot(cases, plan.reach * np.sqrt(plan.cases / cases), color=BLUE)
        axes.plot(plan.cases, plan.reach, "o", color=BLUE)
        place = plan.cases, plan.reach
        axes.annotate(f"±{plan.reach:.3f}", place, (5, 5), textcoords="offset points", color=BLUE)
        axes.set(xlabel="Cases", ylabel="Half the 95% interval", xlim=(0, None), ylim=(0, None))
        axes.set_title(f"Model minus average radiologist, with {plan.readers} readers")

    return svg_chart(draw, 7, 3.8)
