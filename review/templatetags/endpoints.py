"""Results in words and rows, for templates."""

from collections.abc import Sequence

from django import template
from more_itertools import map_reduce

from review import statements, wording
from review.results import (
    AIDED,
    THE_MODEL,
    UNAIDED,
    Comparison,
    EndpointResult,
    QuestionResult,
    Standing,
)
from review.stats.accuracy import Accuracy
from review.stats.standalone import SIDES

register = template.Library()
register.filter(wording.amount)
register.filter(wording.estimate_text)
register.filter(wording.difference_text)
register.filter(wording.margin_text)
register.filter(wording.p_text)
register.filter(wording.p_clause)
register.filter(wording.plan_sentences)
register.filter(wording.width_sentences)
register.filter("zip", lambda first, second: zip(first, second, strict=True))
register.filter(statements.endpoint_name)
register.filter(statements.measure_name)
register.filter(statements.outcome)


@register.filter
def is_exploratory(row: EndpointResult) -> bool:
    return row.standing == Standing.EXPLORATORY


@register.filter
def by_comparison(
    rows: Sequence[EndpointResult],
) -> list[tuple[str, list[str], list[EndpointResult]]]:
    """Each comparison's name, its two sides, and its rows."""
    return [
        (name, [AIDED, UNAIDED] if own[0].comparison == Comparison.AID else SIDES, own)
        for name, own in map_reduce(rows, statements.comparison_name).items()
    ]


@register.filter
def accuracy_rows(result: QuestionResult) -> list[tuple[str, Accuracy]]:
    """A reader's aided row follows their unaided one."""
    aided = {row.reader: row for row in result.aided_accuracy or []}
    rows = []
    for row in result.accuracy or []:
        if row.reader in aided and row.reader != THE_MODEL:
            rows.append((f"{row.reader}, {UNAIDED}", row))
            rows.append((f"{row.reader}, {AIDED}", aided[row.reader]))
        else:
            rows.append((row.reader, row))
    return rows


@register.filter
def by_note(rows: Sequence[EndpointResult]) -> list[tuple[str, list[str]]]:
    """Each note on the analyses, with the endpoints that have it."""
    grouped: dict[str, list[str]] = {}
    for row in rows:
        for note in row.mrmc.notes if row.mrmc else []:
            grouped.setdefault(note, []).append(statements.endpoint_name(row))
    return list(grouped.items())
