from typing import Any

from django import template

from curation.checks.quality import quality_of
from curation.models import LabelSet

register = template.Library()


@register.inclusion_tag("checks/quality.html", takes_context=True)
def label_quality(context: template.Context, label_set: LabelSet) -> dict[str, Any]:
    """For beside every result that rests on the labels. A check spans every split."""
    request = context["request"]
    if request.is_blinded:
        return {}
    return {"request": request, "label_set": label_set, "quality": quality_of(label_set)}
