import itertools
from typing import Any

from django import forms
from django.conf import settings

from accounts.models import Dataset
from catalog.exam_search import HAVING
from common.forms import FilesField
from common.refusal import Refusal
from corpus.formats.exam_table import SPELLINGS
from corpus.formats.records import ReadOptions
from corpus.models import Import, Split
from curation.models import LabelSet
from curation.ontology.ontology_files import SHIPPED

LISTED_ENTRIES, LISTED_INSIDE = 200, 20
LABEL = "label"
BLANKS = ("absent", "masked")


class DatasetForm(forms.Form):
    name = forms.CharField(max_length=100)
    ontology = forms.ChoiceField(choices=list(SHIPPED.items()))


class ImportForm(forms.Form):
    upload = FilesField(required=False, help_text="One file or several; a folder as zip or tar.")
    entry = forms.ChoiceField(required=False, label="Or choose from the import folder")

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        root = settings.READROOM_IMPORT_DIR
        top = sorted(itertools.islice(root.glob("[!.]*"), LISTED_ENTRIES))
        # A folder of many entries holds images or patients, which no one chooses among.
        inner = (list(itertools.islice(folder.glob("[!.]*"), LISTED_INSIDE + 1)) for folder in top)
        paths = sorted([*top, *(p for own in inner if len(own) <= LISTED_INSIDE for p in own)])
        names = (str(path.relative_to(root)) for path in paths)
        field: Any = self.fields["entry"]
        field.choices = [("", ""), *((name, name) for name in names if name.isprintable())]
        field.help_text = "Images there are read in place, and not copied."

    def clean(self) -> None:
        upload, entry = self.cleaned_data.get("upload"), self.cleaned_data.get("entry")
        if not self.errors and bool(upload) == bool(entry):
            raise forms.ValidationError("Either upload files or choose from the import folder.")


class ReadingForm(forms.Form):
    """How to read an import's files. `preview` says which columns they have, and their use."""

    date_order = forms.ChoiceField(
        required=False,
        choices=[("", "As the table shows"), ("dmy", "Day first"), ("mdy", "Month first")],
    )
    accession = forms.ChoiceField(
        required=False,
        label="HL7 has the accession number in",
        choices=[("", "OBR-3"), ("OBR-18", "OBR-18"), ("OBR-2", "OBR-2")],
    )
    split = forms.ChoiceField(
        required=False,
        label="Split of new patients",
        choices=[
            ("", "The source's own, else 80/10/10"),
            ("80-10-10", "80/10/10"),
            ("70-10-20", "70/10/20, as Yao et al."),
        ],
    )
    blank = forms.ChoiceField(
        required=False,
        label="A blank label is",
        choices=[("", "Absent; masked in Readroom's own CSV"), *((c, c.title()) for c in BLANKS)],
    )
    uncertain = forms.ChoiceField(label="A label of -1", choices=LabelSet.Uncertain.choices)
    cohort = forms.ChoiceField(label="The label set holds", choices=LabelSet.Cohort.choices)

    def __init__(self, source: Import, preview: dict[str, Any], data: Any) -> None:
        initial = {"uncertain": "present", "cohort": "all"} | source.options | source.label_options
        super().__init__(data, initial=initial)
        self._header = preview.get("header", [])
        self._found = preview.get("columns", {})
        uses = dict.fromkeys(preview.get("label_columns", []), LABEL)
        uses |= {name: field for field, name in self._found.items()}
        choices = [("", "Ignore"), *((field, field.replace("_", " ")) for field in SPELLINGS)]
        for number, name in enumerate(self._header):
            self.fields[f"column-{number}"] = forms.ChoiceField(
                label=name,
                required=False,
                choices=[*choices, (LABEL, "a finding's label")],
                initial=uses.get(name),
            )
        self._has_labels = LABEL in uses.values() or any(
            exam["has_labels"] for exam in preview.get("exams", [])
        )
        self._earlier_columns = source.options.get("columns", {})
        if self._header or not any("HL7" in layout for layout in preview.get("layouts", [])):
            self.fields["accession"].widget = forms.HiddenInput()
        else:
            self.initial["accession"] = self._earlier_columns.get("exam_id", "")
        if not self._header:
            self.fields["date_order"].widget = forms.HiddenInput()
        for name in () if self._has_labels else ("blank", "uncertain", "cohort"):
            self.fields[name].widget = forms.HiddenInput()

    @property
    def columns(self) -> list[forms.BoundField]:
        return [self[f"column-{number}"] for number in range(len(self._header))]

    @property
    def settings(self) -> list[forms.BoundField]:
        return [self[name] for name in self.declared_fields]

    def read_options(self) -> ReadOptions:
        chosen = self.cleaned_data
        uses = [(chosen[column.name], column.label) for column in self.columns]
        fields = [use for use, _ in uses if use not in ("", LABEL)]
        if twice := next((field for field in fields if fields.count(field) > 1), None):
            raise Refusal(f"Two columns are marked as {twice.replace('_', ' ')}. Ignore one.")
        ignored = dict.fromkeys([*self._earlier_columns, *self._found], "")
        if chosen["accession"]:
            ignored["exam_id"] = chosen["accession"]
        return ReadOptions(
            chosen["date_order"],
            ignored | {use: str(name) for use, name in uses if use in fields},
            [str(name) for use, name in uses if use == LABEL] if uses else None,
            chosen["blank"],
            chosen["split"],
        )


class ExamFilterForm(forms.Form):
    search = forms.CharField(
        required=False,
        max_length=200,
        widget=forms.SearchInput({"placeholder": "Words or an exam id"}),
    )
    finding = forms.ChoiceField(required=False)
    view = forms.ChoiceField(
        required=False, choices=[("", "Any images"), *((k, v) for k, (v, _) in HAVING.items())]
    )
    split = forms.ChoiceField(required=False, choices=[("", "Every split"), *Split.choices])
    cohort = forms.ChoiceField(
        required=False, choices=[("", "Any age"), (LabelSet.Cohort.ADULT_PA, "Adults with PA")]
    )

    def __init__(self, dataset: Dataset, data: Any) -> None:
        super().__init__(data)
        newest = dataset.label_sets.first()
        findings = sorted((f["key"], f["name"]) for f in newest.findings) if newest else []
        field: Any = self.fields["finding"]
        field.choices = [("", "Any labels" if newest else "No label set yet"), *findings]
        for each in self.fields:
            self.fields[each].widget.attrs["aria-label"] = each.title()
