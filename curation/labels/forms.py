from django import forms

from curation.forms import FindingsForm, PatternField
from curation.models import LabelSet


class SearchForm(FindingsForm):
    finding: forms.Field = forms.ModelChoiceField(None)
    pattern = PatternField(
        label="Search for", required=False, help_text="Leave it empty to use the finding's terms."
    )


class LabelSetForm(forms.ModelForm):
    class Meta:
        model = LabelSet
        fields = ("policy", "trust", "uncertain", "mask_unknowns", "cohort")
        widgets = dict.fromkeys(["policy", "trust", "uncertain"], forms.RadioSelect)
        labels = {
            "uncertain": "Uncertain findings",
            "mask_unknowns": "In a partly covered exam, mask the findings that are not positive",
        }
