from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet

from accounts.models import Dataset
from common.forms import refusals_as_errors
from jobs.models import Job
from review.file_analysis import require_small_table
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
        "“All grades as CSV” lists the cases. Whatever the file leaves out or empty stays as it is."
    )
