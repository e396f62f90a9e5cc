import secrets

from django import template
from django.utils.html import format_html

register = template.Library()


@register.simple_tag(takes_context=True)
def form_keys(context: template.Context) -> str:
    """What every form that posts needs: the CSRF token, and a key that makes it act only once."""
    return format_html(
        '<input type="hidden" name="csrfmiddlewaretoken" value="{}">'
        '<input type="hidden" name="form_key" value="{}">',
        context.get("csrf_token", ""),
        secrets.token_hex(16),
    )
