from typing import Any

from django import forms

from accounts.models import Dataset
from common.forms import refusals_as_errors
from curation.language.patterns import check_pattern
from curation.language.terms import parse_terms
from curation.models import KIND_CHOICES, Finding, LabelSet, Tagging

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


class RuleForm(FindingsForm):
    name = forms.CharField(max_length=120, required=False)
    pattern = PatternField(label="Phrases")
    kind = forms.ChoiceField(
        choices=KIND_CHOICES, label="A matching sentence is", initial="negative"
    )
    finding: forms.Field = forms.ModelChoiceField(
        None, required=False, help_text="For a positive rule."
    )


class SearchForm(FindingsForm):
    finding: forms.Field = forms.ModelChoiceField(None)
    pattern = PatternField(
        label="Search for", required=False, help_text="Leave it empty to use the finding's terms."
    )


class FindingForm(forms.ModelForm):
    class Meta:
        model = Finding
        fields = ("name", "group", "definition", "abbreviations", "terms")
        widgets = {"terms": forms.Textarea({**CODE, "rows": 8})}
        help_texts = {
            "group": "The anatomy under which taggers find it.",
            "abbreviations": "What taggers may type for it, separated by commas.",
            "terms": "What makes Readroom suggest it.",
        }

    def clean_terms(self) -> str:
        with refusals_as_errors():
            parse_terms(self.cleaned_data["terms"])
        return self.cleaned_data["terms"]


class OverlapForm(forms.ModelForm):
    overlap_percent = forms.IntegerField(min_value=0, max_value=100, label="Overlap, in percent")

    class Meta:
        model = Tagging
        fields = ("overlap_percent",)


class LabelSetForm(forms.ModelForm):
    class Meta:
        model = LabelSet
        fields = ("policy", "trust", "uncertain", "mask_unknowns", "cohort")
        widgets = dict.fromkeys(["policy", "trust", "uncertain"], forms.RadioSelect)
        labels = {
            "uncertain": "Uncertain findings",
            "mask_unknowns": "In a partly covered exam, mask the findings that are not positive",
        }
