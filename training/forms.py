from typing import Any

from django import forms

from accounts.models import Dataset
from curation.forms import CODE
from jobs.models import Queue
from ml.presets import PRESETS


class LaunchForm(forms.Form):
    label_set: forms.Field = forms.ModelChoiceField(None, empty_label=None)
    preset = forms.ChoiceField(
        choices=[(name, f"{name}: {preset.summary}") for name, preset in PRESETS.items()],
        widget=forms.RadioSelect,
        initial="quick",
    )
    overrides = forms.CharField(
        widget=forms.Textarea({**CODE, "rows": 2, "placeholder": "epochs=20"}),
        required=False,
        max_length=5000,
        help_text="One key=value a line.",
    )
    queue = forms.ChoiceField(
        choices=[
            (Queue.GPU, "gpu: the training slot, with or without a GPU"),
            (Queue.CPU, "cpu: beside short jobs"),
        ]
    )

    def __init__(self, dataset: Dataset, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["label_set"]
        field.queryset = dataset.label_sets.all()


class ScoringForm(forms.Form):
    upload = forms.FileField(label="A zip of a table of exams with its images")
