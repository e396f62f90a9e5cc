"""`review.wording`, for templates."""

from django import template

from review import wording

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
