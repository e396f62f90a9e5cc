from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet

from accounts.models import Dataset
from common.forms import refusals_as_errors
from jobs.models import Job
from review.file_analysis import AGREEMENT, PLAN, STANDALONE, FileOptions, require_small_table
from review.stats.mrmc import DELONG, JACKKNIFE
from review.stats.power import USUAL_POWER, USUAL_SECONDS
from training.models import Run


class TableField(forms.FileField):
    def validate(self, value: UploadedFile | None) -> None:
        super().validate(value)
        if value:
            with refusals_as_errors():
                require_small_table(value)


def finished_runs(dataset: Dataset) -> QuerySet[Run]:
    return dataset.runs.filter(job__state=Job.State.DONE)


class ReferenceForm(forms.Form):
    file = TableField(
        help_text="Columns: case (the exam id), finding, truth (1 or 0). "
        "Whatever it leaves out or empty stays as it is."
    )


COVARIANCE_CHOICES = [(DELONG, "DeLong's"), (JACKKNIFE, "Jackknife")]


class FileForm(forms.Form):
    file = TableField()

    def options(self) -> FileOptions:
        given = {name: value for name, value in self.cleaned_data.items() if value != ""}
        return FileOptions.model_validate(given)


class GradeFileForm(FileForm):
    analysis = forms.ChoiceField(
        choices=[
            (AGREEMENT, "Agreement"),
            (DELONG, "MRMC of treatments, with DeLong's covariance"),
            (JACKKNIFE, "MRMC of treatments, with the jackknife"),
            (STANDALONE, "MRMC of a model on its own against readers"),
        ],
        help_text="Agreement takes the columns case, reader, finding and answer. MRMC takes "
        "reader, treatment, case, truth and rating, or a file of iMRMC's.",
    )
    model = forms.CharField(required=False, max_length=150, label="The reader that is a model")
    report = forms.CharField(required=False, max_length=150, label="The reader that is the report")
    covariance = forms.ChoiceField(
        choices=COVARIANCE_CHOICES, required=False, label="Covariance, for a model on its own"
    )


class PlanForm(FileForm):
    file = TableField(label="A pilot's ratings", help_text="As for MRMC of treatments.")
    analysis = forms.CharField(initial=PLAN, widget=forms.HiddenInput)
    readers = forms.IntegerField(label="Readers in your study")
    effect = forms.FloatField(label="Difference in AUC to detect", help_text="Such as 0.05.")
    power = forms.FloatField(initial=USUAL_POWER)
    seconds = forms.FloatField(initial=round(USUAL_SECONDS), label="Seconds to rate one case")
    covariance = forms.ChoiceField(choices=COVARIANCE_CHOICES)

    def __init__(self, data: Any = None, files: Any = None) -> None:
        # Its own ids, because it shares a page with `GradeFileForm`.
        super().__init__(data, files, auto_id="plan_%s")
