from django import template
from django.urls import reverse
from django.utils.html import format_html

register = template.Library()


@register.simple_tag(takes_context=True)
def link(context: template.Context, route: str, *args: object) -> str:
    """The address of a route in the request's dataset."""
    return reverse(route, args=[context["request"].dataset.slug, *args])


@register.simple_tag(takes_context=True)
def tab(context: template.Context, route: str, label: str, sections: str = "") -> str:
    """A link that is marked on its own page, and on those under any of `sections`."""
    path, url = context["request"].path, link(context, route)
    below = tuple(link(context, "dataset") + section for section in sections.split())
    current = "page" if path == url or path.startswith(below) else "false"
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, current, label)
