"""How numbers are written on pages. A missing value reads "undefined", never 0."""

from django import template

register = template.Library()


@register.filter
def figure(value: float | None, digits: int = 3) -> str:
    return f"{value:.{digits}f}" if isinstance(value, int | float) else "undefined"


@register.filter
def signed(value: float | None, digits: int = 3) -> str:
    if not isinstance(value, int | float):
        return "undefined"
    return f"{value:+.{digits}f}".replace("-", "\N{MINUS SIGN}")


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    return f"{share:.{digits}%}" if isinstance(share, int | float) else "undefined"


@register.filter
def duration(seconds: float | None) -> str:
    if not isinstance(seconds, int | float):
        return ""
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"
