from typing import Any

from django import forms

from accounts.models import Dataset
from curation.checks.drawing import MAX_REPORTS
from curation.checks.models import LabelCheck, new_seed
from curation.cohorts.fields import CohortField
from curation.ontology.findings import Ontology

TABLE_HELP = (
    "A column exam_id, and one for each finding: 1 present, 0 absent, -1 uncertain, "
    "or empty for not answered."
)


def next_name(dataset: Dataset) -> str:
    taken = set(dataset.label_checks.values_list("name", flat=True))
    number = len(taken) + 1
    while f"Check {number}" in taken:
        number += 1
    return f"Check {number}"


class DrawForm(forms.ModelForm):
    cohort = CohortField(label="Draw from")
    size = forms.IntegerField(
        min_value=1,
        max_value=MAX_REPORTS,
        initial=200,
        label="Reports drawn at random",
        help_text="Thirty are enough for practice. A real check needs a few hundred.",
    )
    enriched = forms.MultipleChoiceField(
        required=False,
        label="Findings",
        widget=forms.CheckboxSelectMultiple({"class": "columns"}),
    )
    per_finding = forms.IntegerField(
        min_value=1, max_value=MAX_REPORTS, initial=20, label="Extra reports for each"
    )
    seed = forms.IntegerField(
        min_value=0,
        max_value=2**31 - 1,
        required=False,
        help_text="The same seed draws the same reports. Leave it empty for a fresh sample.",
    )

    class Meta:
        model = LabelCheck
        fields = ("name", "cohort", "size", "readers", "enriched", "per_finding", "seed")
        labels = {"readers": "Each report is read by"}

    def __init__(
        self, dataset: Dataset, data: Any, like: LabelCheck | None = None, cohort_id: int = 0
    ) -> None:
        initial: dict[str, Any] = {"cohort": cohort_id}
        if like and like.was_drawn:
            initial = forms.model_to_dict(like, self.Meta.fields)
        initial.update(name=next_name(dataset), seed=None)
        super().__init__(data, instance=LabelCheck(dataset=dataset), initial=initial)
        cohort_field: Any = self.fields["cohort"]
        cohort_field.offer(dataset)
        live = sorted(Ontology(dataset).live, key=lambda finding: finding.name)
        field: Any = self.fields["enriched"]
        field.choices = [(finding.key, finding.name) for finding in live]

    def clean_seed(self) -> int:
        seed = self.cleaned_data["seed"]
        return new_seed() if seed is None else seed


class AnswersForm(forms.Form):
    file = forms.FileField(label="Table", help_text=TABLE_HELP)


class TableCheckForm(AnswersForm):
    name = forms.CharField(max_length=120)
    field_order = ("name", "file")
