from django import forms

from curation.forms import FindingsForm, PatternField
from curation.models import KIND_CHOICES


class RuleForm(FindingsForm):
    name = forms.CharField(max_length=120, required=False)
    pattern = PatternField(label="Phrases")
    kind = forms.ChoiceField(
        choices=KIND_CHOICES, label="A matching sentence is", initial="negative"
    )
    finding: forms.Field = forms.ModelChoiceField(
        None, required=False, help_text="For a positive rule."
    )
