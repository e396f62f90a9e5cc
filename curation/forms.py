"""Fields that several of curation's forms share."""

from django import forms
from django.db.models import QuerySet

from accounts.models import Dataset
from common.forms import refusals_as_errors
from common.stale_forms import StaleForm
from curation.language.patterns import check_pattern
from curation.models import Finding

CODE = {"class": "code", "rows": 4, "spellcheck": "false"}


class SeenField(forms.CharField):
    """The version of what the page showed. See `common.stale_forms`."""

    widget = forms.HiddenInput

    def __init__(self) -> None:
        super().__init__(required=False)


class PatternField(forms.CharField):
    widget = forms.Textarea(CODE)

    def validate(self, value: str) -> None:
        super().validate(value)
        with refusals_as_errors():
            if value:
                check_pattern(value)


def findings_in_use(dataset: Dataset) -> QuerySet[Finding]:
    return dataset.findings.filter(merged_into=None, is_retired=False).order_by("name")


def show_again(form: forms.BaseForm, stale: StaleForm, version: str) -> None:
    """Keep what was typed, with today's version, so that saving once more goes through."""
    form.add_error(None, str(stale))
    typed = {name: form.data[name] for name in form.data}
    typed["seen"] = version
    form.data = typed
