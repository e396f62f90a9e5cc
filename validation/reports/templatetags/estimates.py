from collections.abc import Callable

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


def _percent(share: float) -> str:
    """With a decimal near either end, where it matters."""
    return percent(share, 1 if 0 < min(share, 1 - share) < 0.1 else 0)


FORMS: dict[str, Callable[[float], str]] = {
    "figure": figure,
    "percent": _percent,
    "per_thousand": per_thousand,
}


@register.filter
def with_interval(estimate: Estimate | None, form: str = "figure") -> str:
    if not estimate:
        return format_html('<span class="muted">{}</span>', "undefined")
    numbers = map(FORMS[form], (estimate.value, estimate.low, estimate.high))
    return format_html('{} <span class="muted nowrap">({} to {})</span>', *numbers)
