from collections.abc import Callable
from dataclasses import astuple

from django import template
from django.utils.html import format_html

from common.templatetags.figures import figure, percent
from validation.stats.intervals import Estimate

register = template.Library()


@register.filter
def per_thousand(share: float | None) -> str:
    if not isinstance(share, int | float):
        return "undefined"
    return f"{1000 * share:,.1f}" if 0 < share < 0.01 else f"{1000 * share:,.0f}"


def _decimals_of(estimate: Estimate) -> int:
    """One near 0% or 100%, where it matters."""
    value, low, high = (min(share, 1 - share) for share in astuple(estimate))
    return int(0 < value < 0.1 or 0 < low < 0.01 or 0 < high < 0.01)


@register.filter
def with_interval(estimate: Estimate | None, form: str = "figure") -> str:
    if not estimate:
        return format_html('<span class="muted">{}</span>', "undefined")
    forms: dict[str, Callable[[float], str]] = {
        "figure": figure,
        "percent": lambda share: percent(share, _decimals_of(estimate)),
        "per_thousand": per_thousand,
    }
    numbers = map(forms[form], astuple(estimate))
    return format_html('{} <span class="muted nowrap">({} to {})</span>', *numbers)
