import json
from typing import Any

from django import forms
from django.core.files.uploadedfile import SimpleUploadedFile, UploadedFile

from accounts.models import Dataset
from common.forms import FilesField
from common.refusal import Refusal
from corpus.images import VIEWS
from curation.cohorts.fields import CohortField
from curation.forms import CODE
from jobs.models import Queue
from ml.presets import PRESETS
from training.models import Run
from training.runs import parse_overrides

AS_THE_PRESET = ("", "As the preset")
VIEW_NAMES = {"dual": "Frontal and lateral", "frontal": "Frontal only"}
HEAD_NAMES = {"independent": "Each finding on its own", "lstm": "LSTM: findings in turn"}
PLAIN_SETTINGS = ("views", "head", "epochs")  # Each field is the setting of its name.
EXPERT_FIELDS = ("encoder", "views", "head", "side", "epochs", "overrides", "queue")
# What each preset is for. Its own summary says how it is built, which suits an engineer.
PURPOSES = {
    "quick": "A first try. It takes minutes, with no GPU and no download.",
    "foundation": "The one to use without a GPU. It downloads a pretrained network once, and "
    "later runs take seconds.",
    "small-data": "For a few thousand exams and no GPU. It downloads a pretrained network once.",
    "fine-tune": "It also retrains part of a pretrained network, which takes longer.",
    "quick-lstm": "A first try that also learns which findings go together.",
    "textray": "The model of the TextRay paper. It needs a GPU.",
    "textray-pa": "The same, on the frontal view alone.",
    "yao-a": "The model of Yao et al. that judges each finding on its own. It needs a GPU.",
    "yao-b1": "Their model that judges findings in turn, the rare ones first.",
    "yao-b2": "The same, in alphabetical order.",
}


class LaunchForm(forms.Form):
    label_set: forms.Field = forms.ModelChoiceField(None, empty_label=None)
    cohort = CohortField(
        help_text="Only its exams are used. After the launch, the cohort cannot be changed."
    )
    preset = forms.ChoiceField(
        choices=[(name, f"{name}: {purpose}") for name, purpose in PURPOSES.items()],
        label="Kind of model (preset)",
        widget=forms.RadioSelect,
        initial="quick",
    )
    encoder = forms.CharField(
        required=False,
        max_length=500,
        widget=forms.TextInput(CODE),
        help_text="The pretrained network that reads each image: a timm or Hugging Face name, or "
        "the full path of a folder on the worker.",
    )
    views = forms.ChoiceField(required=False, choices=[AS_THE_PRESET, *VIEW_NAMES.items()])
    head = forms.ChoiceField(
        required=False,
        choices=[AS_THE_PRESET, *HEAD_NAMES.items()],
        help_text="The last part of the model, which turns what the encoder saw into findings.",
    )
    side = forms.IntegerField(
        required=False,
        min_value=32,
        max_value=2048,
        label="Image size",
        help_text="Pixels a side, as the encoder sees it. Twice the size takes four times as long.",
    )
    epochs = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=100_000,
        help_text="How many times the training goes over its exams.",
    )
    overrides = forms.CharField(
        widget=forms.Textarea({**CODE, "rows": 2, "placeholder": "seed=1"}),
        required=False,
        max_length=5000,
        help_text="Any other setting, as one key=value a line.",
    )
    queue = forms.ChoiceField(
        choices=[
            (Queue.GPU, "gpu: the training slot, with or without a GPU"),
            (Queue.CPU, "cpu: beside short jobs, and never on a GPU"),
        ],
        help_text="The line in which the run waits for its turn.",
    )

    def __init__(self, dataset: Dataset, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: dict[str, Any] = self.fields
        fields["label_set"].queryset = dataset.label_sets.all()
        fields["cohort"].offer(dataset)

    @property
    def expert_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in EXPERT_FIELDS]

    @property
    def shows_expert_fields(self) -> bool:
        """They are folded away, unless one holds a choice or a mistake."""
        return any(
            field.errors or field.value() not in (None, "", Queue.GPU)
            for field in self.expert_fields
        )

    def all_overrides(self) -> dict[str, str]:
        """The fields and the typed lines as one set of settings. Raises Refusal if they clash."""
        chosen = self.cleaned_data
        recipe = PRESETS[chosen["preset"]].recipe
        typed = parse_overrides(chosen["overrides"].splitlines())
        lines = {key.lower().replace("-", "_"): value for key, value in typed.items()}
        fields = {name: str(chosen[name]) for name in ("encoder", *PLAIN_SETTINGS) if chosen[name]}
        if side := chosen["side"]:
            # A preset that crops at random keeps its share of margin.
            fields["image_size"] = str(round(side * recipe.image_size / recipe.crop_size))
            fields["crop_size"] = str(side)
        for name in fields.keys() & lines.keys():
            if fields[name] != lines[name]:
                raise Refusal(f"{name} is set both by a field and under Overrides. Clear one.")
        if chosen["encoder"] not in ("", "densenet") and recipe.weights == "scratch":
            fields["weights"] = "pretrained"
        return {name: value for name, value in fields.items() if name not in lines} | typed


def values_of_clone(run: Run) -> dict[str, Any]:
    overrides = dict(run.overrides)
    fields = {name: overrides.pop(name) for name in PLAIN_SETTINGS if name in overrides}
    if run.recipe.weights != "scratch" and "encoder" in overrides:
        fields["encoder"] = overrides.pop("encoder")
    return fields | {
        "label_set": run.label_set,
        "cohort": run.cohort,
        "preset": run.preset,
        "overrides": "\n".join(f"{key}={value}" for key, value in overrides.items()),
        "queue": Queue.GPU if run.refit_of_id else run.job.queue,
    }


def preset_values() -> dict[str, dict[str, object]]:
    """By preset, what each empty field of the launch form stands for. None if it has no use."""
    return {
        name: {
            "encoder": recipe.encoder,
            "views": VIEW_NAMES[recipe.views],
            "head": HEAD_NAMES[recipe.head],
            "side": recipe.crop_size,
            "epochs": None if recipe.uses_features else recipe.epochs,
        }
        for name, (_, recipe) in PRESETS.items()
    }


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
