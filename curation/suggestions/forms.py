from django import forms

from curation.suggestions.sources.interface import SOURCE_TITLES

MOST_SENTENCES = 10**8
PLACES = ("first", "second", "third")
SOURCE_OR_NONE = [("", "None"), *SOURCE_TITLES.items()]


class SourceOrderForm(forms.Form):
    first = forms.ChoiceField(choices=list(SOURCE_TITLES.items()))
    second = forms.ChoiceField(choices=SOURCE_OR_NONE, required=False)
    third = forms.ChoiceField(choices=SOURCE_OR_NONE, required=False)
    seen = forms.CharField(widget=forms.HiddenInput, required=False)

    @property
    def order(self) -> list[str]:
        return [self.cleaned_data[place] for place in PLACES if self.cleaned_data[place]]


class AskForm(forms.Form):
    sentences = forms.IntegerField(
        label="Sentences to send, at most", min_value=0, max_value=MOST_SENTENCES
    )
    seen = forms.CharField(widget=forms.HiddenInput)
