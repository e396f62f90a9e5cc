import json
from typing import Any

from django import forms
from django.core.files.uploadedfile import SimpleUploadedFile, UploadedFile

from accounts.models import Dataset
from common.forms import FilesField
from corpus.images import VIEWS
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
    frontal = forms.FileField(required=False, label="Frontal image")
    lateral = forms.FileField(required=False, label="Lateral image, if there is one")
    upload = FilesField(required=False, label="Or many exams, in any form that an import takes")

    def clean(self) -> None:
        frontal, lateral, upload = (self.cleaned_data.get(name) for name in self.fields)
        if not self.errors and (bool(frontal) == bool(upload) or (lateral and not frontal)):
            raise forms.ValidationError("Choose either a frontal image, or files of many exams.")

    def files_to_score(self) -> list[UploadedFile]:
        """One exam's images come with a table, which says their views whatever a header does."""
        if self.cleaned_data["upload"]:
            return self.cleaned_data["upload"]
        images = {view: file for view in VIEWS if (file := self.cleaned_data[view])}
        row = {"exam_id": images["frontal"].name[:100]}
        for view, file in images.items():
            file.name = view
            row[view] = view
        return [SimpleUploadedFile("exam.jsonl", json.dumps(row).encode()), *images.values()]
