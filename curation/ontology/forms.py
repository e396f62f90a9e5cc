from django import forms

from common.forms import refusals_as_errors
from curation.forms import CODE, SeenField
from curation.language.terms import parse_terms
from curation.models import Finding


class FindingForm(forms.ModelForm):
    seen = SeenField()

    class Meta:
        model = Finding
        fields = ("name", "group", "definition", "abbreviations", "terms")
        widgets = {"terms": forms.Textarea({**CODE, "rows": 8})}
        help_texts = {
            "group": "The anatomy under which taggers find it.",
            "abbreviations": "What taggers may type for it, separated by commas.",
            "terms": "What makes Readroom suggest it. If empty, its name and definition serve.",
        }

    def clean_terms(self) -> str:
        with refusals_as_errors():
            parse_terms(self.cleaned_data["terms"])
        return self.cleaned_data["terms"]
