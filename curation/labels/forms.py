from typing import Any

from django import forms
from django.http import QueryDict

from accounts.models import Dataset
from curation.forms import PatternField, SeenField, findings_in_use
from curation.labels import wording
from curation.models import LabelSet


class SearchForm(forms.Form):
    finding: forms.Field = forms.ModelChoiceField(None)
    pattern = PatternField(
        label="Search for", required=False, help_text="Leave it empty to use the finding's terms."
    )

    def __init__(self, dataset: Dataset, data: QueryDict | None) -> None:
        super().__init__(data)
        field: Any = self.fields["finding"]
        field.queryset = findings_in_use(dataset)


class LabelSetForm(forms.ModelForm):
    class Meta:
        model = LabelSet
        fields = ("policy", "trust", "uncertain", "mask_unknowns", "cohort")
        widgets = dict.fromkeys(["policy", "trust", "uncertain"], forms.RadioSelect)
        labels = {
            "policy": "Which reports get labels",
            "trust": "Whose decisions count",
            "uncertain": "Uncertain findings, such as “possible effusion”",
            "mask_unknowns": "In a partly decided report, leave the other findings unknown",
            "cohort": "Which exams",
        }
        help_texts = {"mask_unknowns": "Otherwise they count as absent."}

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        fields: Any = self.fields
        fields["policy"].choices = wording.POLICIES
        fields["uncertain"].choices = wording.UNCERTAIN_AS
        fields["cohort"].choices = wording.COHORTS


class DescriptionForm(forms.Form):
    name = forms.CharField(max_length=80, required=False)
    notes = forms.CharField(max_length=5000, required=False, widget=forms.Textarea({"rows": 3}))
    seen = SeenField()
