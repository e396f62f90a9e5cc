from dataclasses import replace
from typing import Any

from django import forms

from accounts.models import Dataset
from common.uploads import on_disk
from corpus.attributes import attribute_summaries
from corpus.formats.cells import OLDEST_AGE
from corpus.models import Split
from curation.cohorts.attribute_fields import AttributeFields
from curation.cohorts.criteria import MAX_SEED, Criteria, checked_criteria, phrases_in
from curation.cohorts.defining import (
    MAX_NAME,
    MAX_NOTES,
    Definition,
    definition_of,
    version_of_cohort,
)
from curation.cohorts.exports import TABLES, default_label_set
from curation.cohorts.id_lists import EXAMS, PATIENTS, IdList, ids_in_lines, match_file, match_ids
from curation.cohorts.models import Cohort
from curation.forms import SeenField
from curation.labels.naming import current_label_set

WORD_FIELDS = ("any_words", "all_words", "no_words")
FINDING_FIELDS = ("any_findings", "all_findings", "no_findings")
# The fields of each folding section of the page. One that holds something starts open.
SECTIONS = {
    "labels": ("labels", *FINDING_FIELDS),
    "words": WORD_FIELDS,
    "list": ("ids", "file", "keep_list"),
}


def _date(label: str) -> forms.DateField:
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    return forms.DateField(label=label, required=False, widget=widget, input_formats=["%Y-%m-%d"])


def _age(label: str) -> forms.IntegerField:
    return forms.IntegerField(label=label, required=False, min_value=0, max_value=OLDEST_AGE)


def _choice(label: str, choices: dict[str, str]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices=list(choices.items()))


def _ticks(label: str, choices: Any = (), layout: str = "row") -> forms.MultipleChoiceField:
    widget = forms.CheckboxSelectMultiple({"class": layout})
    return forms.MultipleChoiceField(label=label, required=False, choices=choices, widget=widget)


class NamingForm(forms.Form):
    """All that can be changed of a frozen cohort."""

    seen = SeenField()
    name = forms.CharField(max_length=MAX_NAME)
    notes = forms.CharField(
        max_length=MAX_NOTES, required=False, widget=forms.Textarea({"rows": 2})
    )

    def __init__(self, dataset: Dataset, like: Cohort | None, data: Any, files: Any) -> None:
        super().__init__(data, files)
        self._dataset = dataset
        self.like = like
        if like:
            self.initial = {"name": like.name, "notes": like.notes, "seen": version_of_cohort(like)}

    def definition(self) -> Definition:
        stored = definition_of(self.like) if self.like else Definition("")
        return replace(stored, name=self.cleaned_data["name"], notes=self.cleaned_data["notes"])


class CohortForm(NamingForm):
    """`like` is the cohort that is changed or copied."""

    date_from = _date("Exam date from")
    date_to = _date("Exam date up to")
    age_from = _age("Age from")
    age_to = _age("Age up to")
    sexes = _ticks("Sex", [("F", "Female"), ("M", "Male"), ("O", "Other")])
    splits = _ticks("Split", Split.choices)
    frontal = _choice(
        "Frontal image",
        {"": "With or without", "any": "With one", "PA": "PA", "AP": "AP", "none": "Without"},
    )
    lateral = _choice(
        "Lateral image", {"": "With or without", "any": "With one", "none": "Without"}
    )

    label_set: forms.Field = forms.ModelChoiceField(None, required=False, empty_label=None)
    labels = _choice(
        "The exam is",
        {"": "Labelled or not", "any": "Labelled", "normal": "Normal", "abnormal": "Abnormal"},
    )
    any_findings = _ticks("With at least one of", layout="columns")
    all_findings = _ticks("With all of", layout="columns")
    no_findings = _ticks("With none of", layout="columns")

    any_words = forms.CharField(label="The report says at least one of", required=False)
    all_words = forms.CharField(label="It says all of", required=False)
    no_words = forms.CharField(label="It says none of", required=False)

    listed = _choice("Take", {"only": "Only those listed", "except": "All but those listed"})
    ids_of = _choice("The ids are of", {EXAMS: "Exams", PATIENTS: "Patients"})
    ids = forms.CharField(
        label="Ids",
        required=False,
        widget=forms.Textarea({"rows": 4, "class": "code", "spellcheck": "false"}),
        help_text="One on each line. An exam goes by its id, accession number or study UID.",
    )
    file = forms.FileField(
        label="Or a file",
        required=False,
        help_text="Such a list, or a table with a column exam_id or patient_id.",
    )
    keep_list = forms.BooleanField(required=False)

    per_patient = _choice(
        "Of each patient, keep",
        {
            "": "Every exam",
            "first": "The first exam",
            "latest": "The latest exam",
            "random": "One exam at random",
        },
    )
    sample = forms.IntegerField(label="Then draw this many at random", required=False, min_value=1)
    seed = forms.IntegerField(required=False, min_value=0, max_value=MAX_SEED)

    def __init__(self, dataset: Dataset, like: Cohort | None, data: Any, files: Any) -> None:
        super().__init__(dataset, like, data, files)
        criteria = like.criteria if like else Criteria()
        self.initial.update(criteria.model_dump(exclude={"attributes"}))
        self.initial.update({name: ", ".join(getattr(criteria, name)) for name in WORD_FIELDS})
        self._offer_labels()
        self.attributes = AttributeFields.add_to(self, attribute_summaries(dataset), criteria)
        if like and like.listed_ids is not None:
            self.initial["keep_list"] = True
            self.fields[
                "keep_list"
            ].label = f"Keep the list of {like.listed_ids:,} ids, unless another is given"
        else:
            del self.fields["keep_list"]

    def _offer_labels(self) -> None:
        label_sets = self._dataset.label_sets.defer("inputs", "counts")
        self.initial["label_set"] = (self.like and self.like.label_set) or current_label_set(
            self._dataset
        )
        names = {each["key"]: each["name"] for own in reversed(label_sets) for each in own.findings}
        fields: dict[str, Any] = self.fields
        fields["label_set"].queryset = label_sets
        for name in FINDING_FIELDS:
            fields[name].choices = sorted(names.items(), key=lambda pair: pair[1].casefold())

    @property
    def finding_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in FINDING_FIELDS]

    @property
    def open_sections(self) -> set[str]:
        return {
            section
            for section, names in SECTIONS.items()
            if any(self[name].value() or self[name].errors for name in names if name in self.fields)
        }

    def definition(self) -> Definition:
        chosen = self.cleaned_data
        given = {name: chosen[name] for name in Criteria.model_fields if name != "attributes"}
        given |= {name: phrases_in(chosen[name]) for name in WORD_FIELDS}
        given["listed"] = chosen["listed"] or "only"
        given["attributes"] = [asked for each in self.attributes if (asked := each.criterion())]
        listed = self._new_list() or (self.like if chosen.get("keep_list") else None)
        criteria = checked_criteria(given)
        return Definition(chosen["name"], criteria, chosen["notes"], chosen["label_set"], listed)

    def clean(self) -> None:
        if self.cleaned_data.get("ids") and self.cleaned_data.get("file"):
            self.add_error("file", "Either type the ids or upload them, not both.")

    def _new_list(self) -> IdList | None:
        chosen = self.cleaned_data
        of = chosen["ids_of"] or EXAMS
        if chosen["file"]:
            with on_disk(chosen["file"]) as path:
                return match_file(self._dataset, path, of)
        if chosen["ids"]:
            return match_ids(self._dataset, ids_in_lines(chosen["ids"].splitlines(), of), of)
        return None


class ExportForm(forms.Form):
    table = forms.ChoiceField(label="File", required=False, choices=list(TABLES.items()))
    label_set: forms.Field = forms.ModelChoiceField(
        None, label="Labels from", required=False, empty_label=None
    )

    def __init__(self, cohort: Cohort, data: Any = None) -> None:
        super().__init__(data, initial={"label_set": default_label_set(cohort)})
        field: Any = self.fields["label_set"]
        field.queryset = cohort.dataset.label_sets.defer("findings", "inputs", "counts")
