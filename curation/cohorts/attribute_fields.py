"""The part of a cohort's form that asks about one attribute."""

from typing import Any

from django import forms

from corpus.attributes import spoken
from corpus.inventory import AttributeSummary
from curation.cohorts.criteria import AttributeCriterion, Criteria

MODES = [("one_of", "Keep those ticked"), ("none_of", "Leave out those ticked")]
TYPED_MODES = [("one_of", "Keep these values"), ("none_of", "Leave out these values")]
FEW_NUMBERS = 10  # With no more values than this, numbers are ticked like any others.
EXAMPLES = 3


class AttributeFields:
    """Fields are named after the attribute, so that a page left open still means the same."""

    def __init__(
        self, form: forms.Form, summary: AttributeSummary, asked: AttributeCriterion | None
    ) -> None:
        self._form = form
        self.summary = summary
        self.title = spoken(summary.name)
        values = [*asked.one_of, *asked.none_of] if asked else []
        has_range = bool(asked and (asked.at_least, asked.at_most) != (None, None))
        is_measured = summary.is_numeric and summary.values > FEW_NUMBERS
        fields: dict[str, forms.Field] = {}
        if values or not is_measured:
            is_ticked = summary.values == len(summary.commonest)
            fields["values"] = self._ticks(values) if is_ticked else self._lines(values)
            fields["mode"] = forms.ChoiceField(
                label="Keep or leave out",
                required=False,
                choices=MODES if is_ticked else TYPED_MODES,
                initial="none_of" if asked and asked.none_of else "one_of",
            )
        if has_range or is_measured:
            for part, label in (("at_least", "At least"), ("at_most", "At most")):
                initial = getattr(asked, part, None)
                fields[part] = forms.FloatField(label=label, required=False, initial=initial)
        self._names = {part: f"{part}-{summary.name}" for part in fields}
        form.fields.update({self._names[part]: field for part, field in fields.items()})

    @classmethod
    def add_to(
        cls, form: forms.Form, summaries: list[AttributeSummary], criteria: Criteria
    ) -> list["AttributeFields"]:
        asked = {each.name: each for each in criteria.attributes}
        # One that is asked for may have gone with a patient.
        known = {name: AttributeSummary(name=name, exams=0, values=0) for name in asked}
        known |= {summary.name: summary for summary in summaries}
        return [cls(form, known[name], asked.get(name)) for name in sorted(known)]

    @property
    def bound(self) -> dict[str, forms.BoundField]:
        return {part: self._form[name] for part, name in self._names.items()}

    @property
    def is_used(self) -> bool:
        asking = (field for part, field in self.bound.items() if part != "mode")
        return any(field.value() not in (None, "", []) for field in asking)

    def criterion(self) -> dict[str, Any]:
        """Empty if nothing is asked."""
        chosen = {part: self._form.cleaned_data[name] for part, name in self._names.items()}
        mode, values = chosen.pop("mode", "") or "one_of", chosen.pop("values", [])
        if isinstance(values, str):
            values = [line for line in values.splitlines() if line.strip()]
        asked = {part: number for part, number in chosen.items() if number is not None}
        if values:
            asked[mode] = values
        return asked and {"name": self.summary.name, **asked}

    def _ticks(self, asked: list[str]) -> forms.Field:
        counts = self.summary.commonest
        spellings = {value.casefold(): value for value in (*counts, *asked)}
        exams = {value.casefold(): count for value, count in counts.items()}
        return forms.MultipleChoiceField(
            label="Values, with their exams",
            required=False,
            choices=[(v, f"{v} ({exams.get(key, 0):,})") for key, v in sorted(spellings.items())],
            initial=asked,
            widget=forms.CheckboxSelectMultiple({"class": "columns"}),
        )

    def _lines(self, asked: list[str]) -> forms.Field:
        counts = self.summary.commonest
        examples = ", ".join(sorted(counts, key=lambda value: -counts[value])[:EXAMPLES])
        return forms.CharField(
            label="Values",
            required=False,
            initial="\n".join(asked),
            widget=forms.Textarea({"rows": 3}),
            help_text=f"One on each line. There are {self.summary.values:,}, such as {examples}.",
        )
