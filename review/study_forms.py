"""The organiser's forms: a study's design, its questions, its people and amendments to it."""

import contextlib
from collections.abc import Mapping
from typing import Any

from django import forms

from accounts.models import Role, User
from common.forms import refusals_as_errors
from common.uploads import on_disk
from corpus.formats.tables import Table
from corpus.inventory import counts_of
from curation.cohorts.fields import CohortField
from curation.forms import PatternField
from review.amendments import Amendment, Experience
from review.designs import MAX_GROUPS, MAX_WASHOUT_DAYS
from review.forms import TableField, finished_runs
from review.models import Assignment, Study
from review.people import MAX_YEARS
from review.strata import BUILT_IN, stratifier_name, stratifiers
from training.models import Run
from validation.scores.models import Model

# The page leaves these out where they mean nothing to the design, and they take their defaults.
SITUATIONAL = (
    "split",
    "repeats",
    "washout_days",
    "groups",
    "scale",
    "marks",
    "panel_rule",
    "allocation",
)
SPECIALTIES = [("", "Not given"), *Assignment.Specialty.choices]


def model_choice(model: Run | Model | None) -> str:
    """Its value in the design form, where a bare number has always been a run."""
    if isinstance(model, Model):
        return str(model.run_id or f"model-{model.pk}")
    return str(model.pk) if model else ""


class StudyForm(forms.ModelForm):
    findings: forms.Field = forms.ModelMultipleChoiceField(
        None, widget=forms.CheckboxSelectMultiple({"class": "columns"})
    )
    run = forms.ChoiceField(label="Model", required=False)
    washout_days = forms.IntegerField(
        min_value=0,
        max_value=MAX_WASHOUT_DAYS,
        label="Washout in days",
        help_text="The pause between sittings, to forget the cases. Four weeks are usual.",
    )
    groups = forms.IntegerField(
        min_value=1,
        max_value=MAX_GROUPS,
        help_text="With 1, everyone reads every case. With more (a split-plot), each group of "
        "readers gets its own share of the cases, so each has less to read.",
    )
    cohort = CohortField(
        empty_label="None: draw from a split",
        help_text="Once used, it cannot be changed. Readers are blinded to every split that it "
        "touches.",
    )
    stratify_by = forms.ChoiceField(
        required=False,
        help_text="Controls the mix of cases within each pool, such as how many are women.",
    )
    margin = forms.FloatField(
        min_value=0.001,
        max_value=0.5,
        required=False,
        label="Non-inferiority margin for the agreement rate",
        help_text="How much less than a radiologist a model may agree with the readers and still "
        "count as no worse, such as 0.05. Leave it empty to make no such claim.",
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
            "design",
            "washout_days",
            "groups",
            "scale",
            "marks",
            "cohort",
            "split",
            "positives",
            "randoms",
            "practice",
            "repeats",
            "stratify_by",
            "allocation",
            "one_per_patient",
            "seed",
            "panel_rule",
            "panel_sees_report",
            "primary_endpoint",
            "primary_finding",
            "primary_comparison",
            "endpoint_margin",
            "margin",
            "sizing",
        )
        widgets = {
            "instructions": forms.Textarea({"rows": 2}),
            "sizing": forms.Textarea({"rows": 2}),
            "design": forms.RadioSelect,
            "panel_rule": forms.RadioSelect,
        }
        labels = {
            "scale": "Readers answer with",
            "positives": "Positive pool, per finding",
            "randoms": "Random pool",
            "practice": "Practice cases",
            "repeats": "Hidden repeats",
            "allocation": "How many of each kind",
            "one_per_patient": "One exam per patient",
            "panel_rule": "Reference panel",
            "panel_sees_report": "The panel reads with the report",
            "primary_endpoint": "Measure",
            "primary_finding": "For the finding",
            "primary_comparison": "Comparing",
            "endpoint_margin": "Non-inferiority margin",
            "sizing": "How the study's size was chosen",
        }
        help_texts = {
            "title": "Readers see it, and the instructions.",
            "split": "Patients are split into training, validation and test. A model that was "
            "trained here has not seen the test patients.",
            "seed": "Any number will do. The same one draws the same cases.",
            "endpoint_margin": "How much worse would still be acceptable, such as 0.05, or seconds "
            "for reading time. Without one, the test is whether it is better.",
            "sizing": "It goes into the protocol and the report.",
        }

    def __init__(
        self,
        study: Study,
        data: Any,
        files: Any,
        is_blinded: bool = False,
        suggested: Mapping[str, object] | None = None,
    ) -> None:
        """`suggested` fills in a new study's fields."""
        dataset = study.dataset
        models: list[Run | Model] = [*finished_runs(dataset), *dataset.models.filter(run=None)]
        self._models = {model_choice(model): model for model in models}
        initial: dict[str, object] = {"run": next(iter(self._models), ""), **(suggested or {})}
        if initial.get("design") in (Study.Design.SEQUENTIAL, Study.Design.CROSSOVER):
            initial.setdefault("primary_endpoint", Study.Endpoint.AUC)
        self.lacks_reports = not (is_blinded or counts_of(dataset).reports)
        if self.lacks_reports:
            initial |= _draw_without_reports(study, initial)
        if study.pk:
            asked = [question.finding_id for question in study.questions.all()]
            initial = {"findings": asked, "run": model_choice(study.model)}
        super().__init__(data, files, instance=study, initial=initial)
        fields: Any = self.fields
        for name in SITUATIONAL:
            fields[name].required = False
        live = dataset.findings.filter(merged_into=None, is_retired=False).order_by("name")
        fields["findings"].queryset = fields["primary_finding"].queryset = live
        fields["primary_finding"].empty_label = "The first that is ticked"
        fields["primary_endpoint"].choices = Study.Endpoint.choices
        fields["primary_comparison"].choices = Study.Comparison.choices
        fields["run"].choices = [
            ("", "None: compare readers and the report"),
            *self._models.items(),
        ]
        fields["cohort"].offer(dataset)
        strata = stratifiers(dataset)
        if is_blinded:  # Cohorts and the names of attributes come from every split.
            fields["cohort"].queryset = dataset.cohorts.filter(pk=study.cohort_id or 0)
            strata = [each for each in strata if each in BUILT_IN or each == study.stratify_by]
        fields["stratify_by"].choices = [
            ("", "Nothing"),
            *((each, stratifier_name(each)) for each in strata),
        ]

    def clean_run(self) -> Run | Model | None:
        model = self._models.get(self.cleaned_data["run"])
        self.instance.run = model if isinstance(model, Run) else None
        self.instance.outside_model = model if isinstance(model, Model) else None
        return model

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

    def clean(self) -> dict[str, Any]:
        for name in SITUATIONAL:
            if self.cleaned_data.get(name) in (None, ""):
                self.cleaned_data[name] = getattr(Study(), name)
        return self.cleaned_data

    def differences_from(self, stored: Study) -> list[tuple[str, str]]:
        """The label and the stored value of each field in which this valid form differs."""
        differences = []
        for name in self.Meta.fields:
            value = getattr(stored, name)
            if value != getattr(self.instance, name):
                if display := getattr(stored, f"get_{name}_display", None):
                    value = display()
                differences.append((str(self[name].label), _in_words(value)))
        if stored.model != self.instance.model:
            differences.append(("Model", _in_words(stored.model)))
        findings = [question.finding for question in stored.questions.all()]
        if set(findings) != set(self.cleaned_data["findings"]):
            differences.append(("Findings", ", ".join(finding.name for finding in findings)))
        if stored.listed != self.instance.listed:
            differences.append(("Case list", f"{len(stored.listed)} exams"))
        return differences


def _draw_without_reports(study: Study, initial: Mapping[str, object]) -> dict[str, object]:
    """A text search would find nothing, so labels have to supply the positive cases."""
    sizes = [str(initial.get(name, getattr(study, name))) for name in ("positives", "randoms")]
    draw: dict[str, object] = {}
    with contextlib.suppress(ValueError):  # The sizes can come from the page's address.
        draw = {"positives": 0, "randoms": sum(map(int, sizes))}
    if study.dataset.label_sets.exists():
        draw |= {"stratify_by": "label", "allocation": Study.Allocation.EQUAL}
    return draw


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value in (None, "") else str(value)


class QuestionForm(forms.Form):
    pattern = PatternField(label="Search for")
    threshold = forms.FloatField(
        required=False,
        help_text="The model calls a case positive from this score up. Left empty, an outside "
        "model has its maker's, and one that was trained here has one tuned on validation data.",
    )


class AssignForm(forms.Form):
    user: forms.Field = forms.ModelChoiceField(None, label="Reader")
    role = forms.ChoiceField(label="As", choices=Assignment.Role.choices, required=False)
    specialty = forms.ChoiceField(choices=SPECIALTIES, required=False)
    years_of_experience = forms.IntegerField(min_value=0, max_value=MAX_YEARS, required=False)
    knew_pools = forms.BooleanField(required=False, label="Not blind: has drawn or seen the pools")
    reason = forms.CharField(max_length=2000, required=False)

    def __init__(self, study: Study, *args: Any) -> None:
        super().__init__(*args)
        readers = User.objects.filter(
            memberships__dataset=study.dataset, memberships__role=Role.READER
        )
        field: Any = self.fields["user"]
        field.queryset = readers.filter(is_simulated=False).order_by("username")
        # A form that comes back may name someone who has been assigned since, and is told so.
        if self.is_bound:
            return
        field.queryset = field.queryset.exclude(assignments__study=study)
        if study.state != Study.State.DRAFT or not study.has_panel:
            del self.fields["role"]
        if study.state == Study.State.DRAFT:
            del self.fields["reason"]

    def clean_role(self) -> str:
        return self.cleaned_data["role"] or Assignment.Role.READER


class AmendmentForm(forms.Form):
    instructions = forms.CharField(
        max_length=5000, required=False, widget=forms.Textarea({"rows": 3})
    )
    washout_days = forms.IntegerField(
        min_value=0,
        max_value=MAX_WASHOUT_DAYS,
        label="Washout in days",
        help_text="It holds for everyone who has not begun their second sitting.",
    )
    note = forms.CharField(
        label="Something else that departed from the protocol",
        help_text="Such as a reader who changed monitors. Name no patient: it cannot be erased.",
        max_length=2000,
        required=False,
        widget=forms.Textarea({"rows": 2}),
    )
    reason = forms.CharField(max_length=2000, help_text="It is listed with each change.")

    def __init__(self, study: Study, data: Any) -> None:
        initial = {"instructions": study.instructions, "washout_days": study.washout_days}
        super().__init__(data, initial=initial)
        if study.state != Study.State.OPEN:
            del self.fields["instructions"]
        if study.state != Study.State.OPEN or not study.is_crossover:
            del self.fields["washout_days"]
        self._people = list(study.assignments.select_related("user"))
        for person in self._people:
            self.fields[f"specialty-{person.pk}"] = forms.ChoiceField(
                choices=SPECIALTIES,
                initial=person.specialty,
                required=False,
                widget=forms.Select({"aria-label": f"Specialty of {person.user}"}),
            )
            self.fields[f"years-{person.pk}"] = forms.IntegerField(
                min_value=0,
                max_value=MAX_YEARS,
                initial=person.years_of_experience,
                required=False,
                widget=forms.NumberInput({"aria-label": f"Years of experience of {person.user}"}),
            )

    @property
    def people(self) -> list[tuple[Assignment, forms.BoundField, forms.BoundField]]:
        return [
            (person, self[f"specialty-{person.pk}"], self[f"years-{person.pk}"])
            for person in self._people
        ]

    def amendment(self) -> Amendment:
        given = self.cleaned_data
        return Amendment(
            reason=given["reason"],
            instructions=given.get("instructions"),
            washout_days=given.get("washout_days"),
            experience=[
                Experience(person.pk, given[years.name], given[specialty.name])
                for person, specialty, years in self.people
            ],
            note=given["note"],
        )
