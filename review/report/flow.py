"""The diagram of how exams became cases, were read, and got their reference."""

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from django.http import HttpResponse

from common.charts import BLUE, GREY, svg_chart
from review.report.facts import Facts
from review.results import AIDED
from review.sampling import source_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# In inches, which are also the axes' units.
WIDTH, MAIN_WIDTH, ASIDE_LEFT = 8, 4.7, 5.0
LINE, PADDING, GAP = 0.17, 0.16, 0.26


class Step(NamedTuple):
    text: str
    left_out: str = ""  # on the way to this step


def flow_steps(facts: Facts) -> list[Step]:
    return [*_selection(facts), _reading(facts), *_reference(facts)]


def flow_chart(facts: Facts) -> HttpResponse:
    steps = [Step(_wrap(step.text, 72), _wrap(step.left_out, 42)) for step in flow_steps(facts)]
    gaps = [0, *(max(_height(step.left_out) + 0.12, GAP) for step in steps[1:])]
    height = sum(gaps) + sum(_height(step.text) for step in steps)

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.set(xlim=(-0.03, WIDTH + 0.03), ylim=(height + 0.03, -0.03), title=facts.label)
        axes.set_axis_off()
        top, middle = 0.0, MAIN_WIDTH / 2
        for step, gap in zip(steps, gaps, strict=True):
            if gap:
                _arrow(axes, (middle, top), (middle, top + gap))
            if step.left_out:
                _arrow(axes, (middle, top + gap / 2), (ASIDE_LEFT, top + gap / 2))
                _box(axes, step.left_out, (ASIDE_LEFT, top + 0.06), WIDTH - ASIDE_LEFT, GREY)
            _box(axes, step.text, (0, top + gap), MAIN_WIDTH, BLUE)
            top += gap + _height(step.text)

    return svg_chart(draw, WIDTH + 0.1, height + 0.4)


def _selection(facts: Facts) -> Iterator[Step]:
    study, counts, flow = facts.study, facts.counts, facts.counts.flow
    for step in facts.cohort_steps:
        yield Step(f"{step.text}: {step.exams:,}", _some("Left out", step.left_out))
    yield Step(f"Exams in {source_of(study)}: {flow.in_split:,}")
    yield Step(
        f"With a frontal image: {flow.with_frontal:,}",
        _some("No frontal image", flow.in_split - flow.with_frontal),
    )
    eligible = flow.with_frontal
    if flow.in_table is not None:
        unlisted = _some("Not in the model's table", eligible - flow.in_table)
        yield Step(f"In the model's table of scores: {flow.in_table:,}", unlisted)
        eligible = flow.in_table
    drawn = counts.counted + counts.removed
    not_drawn = [
        _some("Not listed" if study.listed else "Not drawn", eligible - drawn - counts.practice),
        _some("Used for practice only", counts.practice),
    ]
    if counts.removed:
        yield Step(f"Drawn: {drawn:,}", "\n".join(filter(None, not_drawn)))
        not_drawn = [_some("Patient removed from the dataset", counts.removed)]
    pools = "; ".join(f"{pool} pool: {count:,}" for pool, count in counts.pools.items())
    yield Step(f"Cases: {counts.counted:,}\n({pools})", "\n".join(filter(None, not_drawn)))


def _reading(facts: Facts) -> Step:
    study, answers = facts.study, facts.answers
    groups = f", in {study.groups} groups with cases of their own" if study.groups > 1 else ""
    lines = [f"Readers: {len(answers.readers)}{groups}"]
    if study.is_crossover:
        aided_first = sum(bool(reader.aided_first) for reader in answers.readers)
        lines.append(
            f"Aided sitting first: {aided_first}; "
            f"unaided sitting first: {len(answers.readers) - aided_first}"
        )
    asked = int(answers.assigned.sum()) * len(answers.sheets)
    left_out = []
    for treatment in reversed(answers.seconds):
        given = sum(grade.aided == (treatment == AIDED) for grade in answers.grades)
        usable = sum(int((~np.isnan(sheet.answers[treatment])).sum()) for sheet in answers.sheets)
        lines.append(f"{treatment.capitalize()} answers: {usable:,} of {asked:,}")
        left_out.append(_some(f"Not given, {treatment}", asked - given))
        left_out.append(_some(f"“Cannot assess”, {treatment}", given - usable))
    return Step("\n".join(lines), "\n".join(filter(None, left_out)))


def _reference(facts: Facts) -> Iterator[Step]:
    if not facts.study.reference:
        yield Step("No reference standard")
        return
    lines, lacking = ["By the reference standard"], []
    for sheet in facts.answers.sheets:
        present, absent = (sheet.truth == 1).sum(), (sheet.truth == 0).sum()
        lines.append(f"{sheet.question.name}: {present:,} present, {absent:,} absent")
        lacking.append(
            _some(f"No reference for {sheet.question.name}", int(np.isnan(sheet.truth).sum()))
        )
    yield Step("\n".join(lines), "\n".join(filter(None, lacking)))


def _some(what: str, count: int) -> str:
    return f"{what}: {count:,}" if count else ""


def _wrap(text: str, characters: int) -> str:
    return "\n".join(textwrap.fill(line, characters) for line in text.splitlines())


def _height(text: str) -> float:
    return len(text.splitlines()) * LINE + PADDING if text else 0


def _arrow(axes: "Axes", start: tuple[float, float], end: tuple[float, float]) -> None:
    look = {"arrowstyle": "-|>", "color": GREY, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", end, start, arrowprops=look)


def _box(axes: "Axes", text: str, corner: tuple[float, float], width: float, colour: str) -> None:
    from matplotlib.patches import Rectangle  # Late, for the reason in `svg_chart`.

    axes.add_patch(Rectangle(corner, width, _height(text), fill=False, edgecolor=colour))
    middle = corner[0] + width / 2, corner[1] + _height(text) / 2
    axes.text(*middle, text, ha="center", va="center", linespacing=1.35)
