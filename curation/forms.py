from typing import Any

from django import forms

from accounts.models import Dataset
from common.forms import refusals_as_errors
from curation.language.patterns import check_pattern

CODE = {"class": "code", "rows": 4, "spellcheck": "false"}


class PatternField(forms.CharField):
    widget = forms.Textarea(CODE)

    def validate(self, value: str) -> None:
        super().validate(value)
        with refusals_as_errors():
            if value:
                check_pattern(value)


class FindingsForm(forms.Form):
    """Offers the dataset's findings in use in its `finding` or `findings` field."""

    def __init__(self, dataset: Dataset, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields.get("finding") or self.fields["findings"]
        field.queryset = dataset.findings.filter(merged_into=None, is_retired=False).order_by(
            "name"
        )
