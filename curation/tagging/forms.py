from django import forms

from curation.forms import SeenField


class OverlapForm(forms.Form):
    overlap_percent = forms.IntegerField(
        min_value=0, max_value=100, label="Sentences for a second tagger, in percent"
    )
    seen = SeenField()


class TagFileForm(forms.Form):
    file = forms.FileField(label="An exported file")
