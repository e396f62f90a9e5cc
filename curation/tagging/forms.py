from django import forms

from curation.models import Tagging


class OverlapForm(forms.ModelForm):
    overlap_percent = forms.IntegerField(min_value=0, max_value=100, label="Overlap, in percent")

    class Meta:
        model = Tagging
        fields = ("overlap_percent",)
