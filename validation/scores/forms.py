from typing import Any, NamedTuple

from django import forms

from common.forms import refusals_as_errors
from validation.scores.choices import Choices, Layout, Repeats, read_threshold
from validation.scores.editing import version_of_model
from validation.scores.findings import Scale
from validation.scores.importing import LONGEST_NAME, LONGEST_VERSION, version_of_import
from validation.scores.matching import ColumnFacts, FindingNames
from validation.scores.models import Model, ScoreImport
from validation.scores.reading import findings_of
from validation.scores.results import ScorePreview

REPEATS = {
    Repeats.UNSCORED.value: "No score",
    Repeats.HIGHEST.value: "The highest score",
    Repeats.MEAN.value: "The mean score",
}
ENCODINGS = {
    "": "Find out",
    "utf-8": "UTF-8",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
}


class ThresholdField(forms.CharField):
    """Text, so that 0,35 and 35% are taken too."""

    def __init__(self, label: str, initial: float | None) -> None:
        widget = forms.TextInput({"size": 7, "inputmode": "decimal", "aria-label": label})
        super().__init__(label=label, initial=initial, required=False, max_length=40, widget=widget)

    def clean(self, value: Any) -> float | None:
        typed = super().clean(value)
        with refusals_as_errors():
            return read_threshold(typed) if typed else None


class UploadForm(forms.Form):
    file = forms.FileField(
        label="Table of scores", max_length=200, help_text="CSV, TSV, Excel or JSON Lines."
    )


class NamingForm(forms.Form):
    name = forms.CharField(label="Model’s name", max_length=LONGEST_NAME)  # noqa: RUF001
    version = forms.CharField(max_length=LONGEST_VERSION, required=False)
    notes = forms.CharField(
        max_length=5000,
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="Who made it, what it was trained on, and how it was run.",
    )
    seen = forms.CharField(required=False, widget=forms.HiddenInput)


class ColumnRow(NamedTuple):
    facts: ColumnFacts
    finding: forms.BoundField
    others: forms.BoundField
    threshold: forms.BoundField


class ChoicesForm(NamingForm):
    not_probabilities = forms.BooleanField(
        required=False, label="The scores are not probabilities, though they lie between 0 and 1"
    )
    is_simulated = forms.BooleanField(
        required=False, label="The scores are simulated: no real model gave them"
    )
    id_column = forms.ChoiceField(label="Column of ids", required=False)
    finding_column = forms.ChoiceField(label="Column of findings", required=False)
    score_column = forms.ChoiceField(label="Column of scores", required=False)
    repeats = forms.ChoiceField(label="If an exam’s rows disagree", choices=REPEATS)  # noqa: RUF001
    encoding = forms.ChoiceField(required=False, choices=ENCODINGS)

    def __init__(self, source: ScoreImport, preview: ScorePreview, data: Any) -> None:
        choices = source.choices
        initial = choices.model_dump() | preview.layout.model_dump(mode="json")
        super().__init__(data, initial=initial | {"seen": version_of_import(source)})
        self._preview = preview
        header = {name: name[:60] for name in preview.header if name}
        for name, empty in (
            ("id_column", "Find out"),
            ("finding_column", "None: a column for each finding"),
            ("score_column", "None: a column for each finding"),
        ):
            field: Any = self.fields[name]
            field.choices = {"": empty} | header
        names = FindingNames(source.dataset).names
        findings = dict(sorted(names.items(), key=lambda pair: pair[1].casefold()))
        for number, column in enumerate(preview.columns):
            keys = choices.findings.get(column.name, column.keys)
            self.fields[f"finding-{number}"] = forms.ChoiceField(
                choices={"": "Leave out"} | findings,
                initial=keys[0] if keys else "",
                required=False,
                widget=forms.Select({"aria-label": f"Finding for {column.name}"}),
            )
            self.fields[f"others-{number}"] = forms.MultipleChoiceField(
                choices=findings,
                initial=keys[1:],
                required=False,
                widget=forms.CheckboxSelectMultiple,
            )
            self.fields[f"threshold-{number}"] = ThresholdField(
                f"Threshold for {column.name}", choices.thresholds.get(column.name)
            )

    @property
    def rows(self) -> list[ColumnRow]:
        return [
            ColumnRow(column, *(self[f"{part}-{number}"] for part in ColumnRow._fields[1:]))
            for number, column in enumerate(self._preview.columns)
        ]

    @property
    def layout_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in Layout.model_fields]

    def chosen(self) -> Choices:
        data = self.cleaned_data
        choices = Choices.model_validate(data | {"layout": Layout.model_validate(data)})
        if choices.layout.finding_column != self._preview.layout.finding_column:
            return choices  # Its columns will be others.
        for row in self.rows:
            keys = [data[row.finding.name], *data[row.others.name]]
            choices.findings[row.facts.name] = keys if keys[0] else []
            if keys[0] and data[row.threshold.name] is not None:
                choices.thresholds[row.facts.name] = data[row.threshold.name]
        return choices


class ModelForm(NamingForm):
    def __init__(self, model: Model, data: Any) -> None:
        initial = forms.model_to_dict(model, ["name", "version", "notes"])
        super().__init__(data, initial=initial | {"seen": version_of_model(model)})
        self._keys = {}
        for number, finding in enumerate(findings_of(model)):
            if finding.scale != Scale.YES_NO:
                self._keys[f"threshold-{number}"] = finding.key
                self.fields[f"threshold-{number}"] = ThresholdField(finding.name, finding.threshold)

    @property
    def threshold_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self._keys]

    def changes(self) -> dict[str, Any]:
        data = self.cleaned_data
        thresholds = {key: data[name] for name, key in self._keys.items()}
        return {name: data[name] for name in NamingForm.base_fields} | {"thresholds": thresholds}
