from typing import Any

from django import forms
from django.http import QueryDict

from accounts.models import Dataset
from curation.forms import PatternField, SeenField, findings_in_use
from curation.language.decisions import PRESENT, UNCERTAIN, Decision, note_finding
from curation.models import KIND_CHOICES, Finding, Rule

CERTAINTIES = [(PRESENT, PRESENT), (UNCERTAIN, UNCERTAIN)]
SPARE_ROWS = 2


class RuleForm(forms.Form):
    """It has a row for each finding of the rule that it edits, and spare ones."""

    name = forms.CharField(max_length=120, required=False)
    pattern = PatternField(label="Phrases")
    kind = forms.ChoiceField(
        choices=KIND_CHOICES, label="A matching sentence is", initial="negative"
    )
    seen = SeenField()

    def __init__(self, dataset: Dataset, data: QueryDict | None, edited: Rule | None) -> None:
        super().__init__(data)
        said = edited.findings if edited else {}
        if edited:
            self.initial = {
                "name": edited.name,
                "pattern": edited.pattern,
                "kind": edited.kind,
                "seen": edited.state,
            }
        # A finding that was merged or retired since stays in the rule until someone takes it out.
        own = dataset.findings.filter(key__in=said)
        offered = findings_in_use(dataset) | own
        rows: list[Finding | None] = list(own)
        rows += [None] * SPARE_ROWS
        self._rows = []
        for number, finding in enumerate(rows, 1):
            suffix = "" if number == 1 else f"_{number}"
            names = f"finding{suffix}", f"certainty{suffix}"
            self.fields[names[0]] = forms.ModelChoiceField(
                offered, required=False, label=f"Finding {number}", initial=finding
            )
            self.fields[names[1]] = forms.ChoiceField(
                choices=CERTAINTIES,
                required=False,
                label=f"Finding {number} is",
                initial=said[finding.key] if finding else PRESENT,
            )
            self._rows.append(names)

    def finding_rows(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[finding], self[certainty]) for finding, certainty in self._rows]

    def decision(self) -> Decision:
        findings: dict[str, str] = {}
        for finding_field, certainty_field in self._rows:
            if finding := self._given(finding_field):
                note_finding(findings, finding.key, self._given(certainty_field) or PRESENT)
        return Decision(self.cleaned_data["kind"], findings)

    def _given(self, name: str) -> Any:
        """What a request leaves out stays as it was. A page from before an upgrade has one row."""
        if name in self.data or self.cleaned_data["kind"] != "positive":
            return self.cleaned_data[name]
        return self.fields[name].initial
