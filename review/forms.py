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
from review.file_analysis import AGREEMENT, PLAN, STANDALONE, FileOptions, require_small_table
from review.models import Study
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
            "title",
            "instructions",
            "run",
            "design",
            "split",
            "positives",
            "randoms",
            "practice",
            "repeats",
            "one_per_patient",
            "seed",
            "margin",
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
        initial: dict[str, object]
        if study.pk:
            initial = {"findings": [question.finding_id for question in study.questions.all()]}
        else:
            initial = {"run": runs.first()}
        super().__init__(data, files, instance=study, initial=initial)
        fields: Any = self.fields
        live = study.dataset.findings.filter(merged_into=None, is_retired=False)
        fields["findings"].queryset = live.order_by("name")
        fields["run"].queryset = runs
        fields["run"].empty_label = "None: compare readers and the report"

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

    def differences_from(self, stored: Study) -> list[tuple[str, str]]:
        """The label and the stored value of each field in which this valid form differs."""
        differences = []
        for name in self.Meta.fields:
            value = getattr(stored, name)
            if value != self.cleaned_data[name]:
                differences.append((str(self[name].label), _in_words(value)))
        findings = [question.finding for question in stored.questions.all()]
        if set(findings) != set(self.cleaned_data["findings"]):
            differences.append(("Findings", ", ".join(finding.name for finding in findings)))
        if stored.listed != self.instance.listed:
            differences.append(("Case list", f"{len(stored.listed)} exams"))
        return differences


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value in (None, "") else str(value)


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
        field.queryset = readers.filter(is_simulated=False).order_by("username")
        # A form that comes back may name someone who has been assigned since, and is told so.
        if not self.is_bound:
            field.queryset = field.queryset.exclude(assignments__study=study)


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
