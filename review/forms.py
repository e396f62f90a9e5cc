from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet

from accounts.models import Dataset, Role, User
from common.forms import refusals_as_errors
from common.uploads import on_disk
from corpus.formats.tables import Table
from curation.forms import PatternField
from jobs.models import Job
from review.models import Study
from review.stats.grade_files import MAX_TABLE_BYTES
from training.models import Run


class TableField(forms.FileField):
    def validate(self, value: UploadedFile | None) -> None:
        super().validate(value)
        if value and (value.size or 0) > MAX_TABLE_BYTES:
            raise forms.ValidationError(
                f"The file is over {MAX_TABLE_BYTES // 2**20} MiB, the limit."
            )


def finished_runs(dataset: Dataset) -> QuerySet[Run]:
    return dataset.runs.filter(job__state=Job.State.DONE)


class StudyForm(forms.ModelForm):
    findings: forms.Field = forms.ModelMultipleChoiceField(
        None, widget=forms.CheckboxSelectMultiple({"class": "columns"})
    )
    margin = forms.FloatField(
        min_value=0.001,
        max_value=0.5,
        required=False,
        label="Non-inferiority margin",
        help_text="In agreement rate, such as 0.05. Without one, no model is called non-inferior.",
    )
    case_list = TableField(
        required=False, help_text="A table with an exam_id column, in place of the two pools."
    )
    forget_list = forms.BooleanField(
        required=False, label="Draw pools in place of the uploaded list"
    )

    class Meta:
        model = Study
        fields = (
            *("title", "instructions", "run", "design", "split", "positives", "randoms"),
            *("practice", "repeats", "one_per_patient", "seed", "margin"),
        )
        widgets = {"instructions": forms.Textarea({"rows": 2})}
        labels = {
            "run": "Model",
            "positives": "Positive pool, per finding",
            "randoms": "Random pool",
            "practice": "Practice cases",
            "repeats": "Hidden repeats",
            "one_per_patient": "One exam per patient",
        }
        help_texts = {"title": "Readers see it, and the instructions."}

    def __init__(self, study: Study, data: Any, files: Any) -> None:
        runs = finished_runs(study.dataset)
        asked = [question.finding_id for question in study.questions.all()] if study.pk else []
        initial = {"findings": asked} if study.pk else {"run": runs.first()}
        super().__init__(data, files, instance=study, initial=initial)
        fields: Any = self.fields
        live = study.dataset.findings.filter(merged_into=None, is_retired=False)
        fields["findings"].queryset = live.order_by("name")
        fields["run"].queryset, fields["run"].empty_label = (
            runs,
            "None: compare readers and the report",
        )

    def clean_case_list(self) -> None:
        if upload := self.cleaned_data["case_list"]:
            with refusals_as_errors(), on_disk(upload) as path:
                table = Table(
                    path, {"exam_id": ["case", "accession", "accession number"]}, ["exam_id"]
                )
                for row in table:
                    if not row.cells["exam_id"]:
                        raise forms.ValidationError(
                            f"{table.where(row)}: {row.problem or 'no exam id'}."
                        )
                self.instance.listed = list(dict.fromkeys(row.cells["exam_id"] for row in table))
            if not self.instance.listed:
                raise forms.ValidationError("The list is empty.")
        elif self.data.get("forget_list"):
            self.instance.listed = []


class QuestionForm(forms.Form):
    pattern = PatternField(label="Search for")
    threshold = forms.FloatField(
        min_value=0,
        max_value=1,
        required=False,
        help_text="A probability from 0 to 1. Leave it empty to tune it on validation data.",
    )


class AssignForm(forms.Form):
    user: forms.Field = forms.ModelChoiceField(None, label="Reader")
    years_of_experience = forms.IntegerField(min_value=0, max_value=70, required=False)
    knew_pools = forms.BooleanField(required=False, label="Not blind: has drawn or seen the pools")

    def __init__(self, study: Study, *args: Any) -> None:
        super().__init__(*args)
        readers = User.objects.filter(
            memberships__dataset=study.dataset, memberships__role=Role.READER
        )
        field: Any = self.fields["user"]
        field.queryset = (
            readers.filter(is_simulated=False)
            .exclude(assignments__study=study)
            .order_by("username")
        )


class ReferenceForm(forms.Form):
    file = TableField(help_text="Columns: case (the exam id), finding, truth (1, 0 or empty).")


class GradeFileForm(forms.Form):
    file = TableField()
    analysis = forms.ChoiceField(
        choices=[
            ("agreement", "Agreement, from case, reader, finding, answer"),
            (
                "delong",
                "MRMC with DeLong's covariance, from reader, treatment, case, truth, rating",
            ),
            ("jackknife", "MRMC with the jackknife"),
        ]
    )
    model = forms.CharField(required=False, max_length=150, label="The reader that is a model")
    report = forms.CharField(required=False, max_length=150, label="The reader that is the report")
