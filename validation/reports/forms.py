from typing import Any

from django import forms

from accounts.models import Dataset
from corpus.attributes import attribute_names, spoken
from curation.cohorts.fields import CohortField
from validation.reports.groupings import usual_attributes
from validation.reports.label_references import LABEL_SET
from validation.reports.references import KINDS
from validation.reports.uploads import TABLE_HELP
from validation.scores.lookup import ModelField

REFERENCES_OF_A_KIND = 50


class ValidationForm(forms.Form):
    model = ModelField(empty_label=None)
    cohort = CohortField(
        empty_label="The model's own exams",
        help_text="The exams to test it on. Its own are those in its table of scores or, if it was "
        "trained here, those kept back for testing. A cohort is a selection that you make under "
        "Data. With one, you also see which exams the model failed to score. Once used, a cohort "
        "cannot be changed.",
    )
    reference = forms.ChoiceField(
        help_text="What counts as the truth.",
        error_messages={"invalid_choice": "That reference has been deleted."},
    )
    other_model = ModelField(
        required=False,
        label="Compare with",
        empty_label="No other model",
        help_text="A second model, which is judged on the same exams.",
    )
    attributes = forms.MultipleChoiceField(
        required=False,
        label="Subgroups, besides age, sex and view",
        widget=forms.CheckboxSelectMultiple({"class": "columns"}),
    )

    def __init__(self, dataset: Dataset, data: Any, initial: dict[str, Any]) -> None:
        super().__init__(data, initial={"attributes": usual_attributes(dataset), **initial})
        fields: dict[str, Any] = self.fields
        for name in ("model", "cohort", "other_model"):
            fields[name].offer(dataset)
        fields["reference"].choices = _references(dataset)
        fields["attributes"].choices = [(name, spoken(name)) for name in attribute_names(dataset)]
        if not fields["attributes"].choices:
            del fields["attributes"]
        self.has_models = fields["model"].queryset.exists()
        self.has_references = bool(fields["reference"].choices)

    @property
    def design(self) -> dict[str, Any]:
        """The arguments of `start_validation`."""
        design = dict(self.cleaned_data)
        kind, _, pk = design.pop("reference").partition(":")
        return design | {"reference_kind": kind, "reference_id": int(pk)}


def _references(dataset: Dataset) -> list[tuple[str, list[tuple[str, str]]]]:
    groups = []
    for name in sorted(KINDS, key=lambda name: (name != LABEL_SET, name)):
        if rows := KINDS[name].choices(dataset)[:REFERENCES_OF_A_KIND]:
            groups.append((KINDS[name].title, [(f"{name}:{row.pk}", str(row)) for row in rows]))
    return groups


class ReferenceForm(forms.Form):
    name = forms.CharField(max_length=80)
    file = forms.FileField(label="Table", help_text=TABLE_HELP)
