from django import template
from django.utils.html import format_html

from manual.glossary import terms
from manual.help_links import help_address

register = template.Library()


@register.simple_tag(takes_context=True)
def help_url(context: template.Context) -> str:
    """Of the section that explains this page. An error page has no request, or no route."""
    match = getattr(context.get("request"), "resolver_match", None)
    return help_address(match.url_name if match else "")


@register.simple_tag
def term(name: str, shown: str = "") -> str:
    """A term of art, which explains itself when it is pointed at and leads to the glossary."""
    entry = terms()[name.lower()]
    return format_html(
        '<a class="term" href="{}" target="manual" data-explanation="{}">{}</a>',
        entry.url,
        entry.paragraphs[0],
        shown or name,
    )
