import itertools
from typing import Any

from django import forms
from django.conf import settings

from accounts.models import Dataset
from catalog.exam_search import HAVING
from catalog.importing import preview_version
from common.forms import FilesField
from common.refusal import Refusal
from corpus.formats import chestx_ray14
from corpus.formats.exam_columns import SPELLINGS
from corpus.formats.records import ReadOptions
from corpus.models import Import, Split
from corpus.previews import Preview
from curation.labels.naming import current_label_set
from curation.labels.wording import COHORTS, UNCERTAIN_AS
from curation.models import LabelSet
from curation.ontology.ontology_files import SHIPPED
from curation.tagging.attributes import CHOICES

LISTED_ENTRIES = 200
LISTED_INSIDE = 20
LABEL, ATTRIBUTE = "label", "attribute"
KEEP = "keep"
ENCODINGS = {
    "": "UTF-8, UTF-16 or Windows-1252",
    "cp1250": "Windows-1250, Central European",
    "iso8859-2": "ISO 8859-2, Central European",
    "cp1251": "Windows-1251, Cyrillic",
    "cp1253": "Windows-1253, Greek",
    "cp1254": "Windows-1254, Turkish",
    "cp1255": "Windows-1255, Hebrew",
    "cp1256": "Windows-1256, Arabic",
    "cp1257": "Windows-1257, Baltic",
    "cp850": "DOS 850, Western European",
    "mac-roman": "Mac Roman",
    "gb18030": "GB 18030, Chinese",
    "big5": "Big5, Chinese",
    "cp932": "Shift JIS, Japanese",
    "cp949": "Windows-949, Korean",
}


class DatasetForm(forms.Form):
    name = forms.CharField(max_length=100)
    ontology = forms.ChoiceField(
        choices=list(SHIPPED.items()),
        label="List of findings",
        help_text="TextRay and ChestX-ray14 are published studies: take their list to compare with "
        "them. The modern list has lung opacity, and malpositioned lines and tubes. You can add, "
        "rename and merge findings later.",
    )


class ImportForm(forms.Form):
    upload = FilesField(required=False, help_text="One file or several; a folder as zip or tar.")
    entry = forms.ChoiceField(required=False, label="Or choose from the import folder")

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        root = settings.READROOM_IMPORT_DIR
        top = sorted(itertools.islice(root.glob("[!.]*"), LISTED_ENTRIES))
        # A folder of many entries holds images or patients, which no one chooses among.
        paths = list(top)
        for folder in top:
            inside = list(itertools.islice(folder.glob("[!.]*"), LISTED_INSIDE + 1))
            if len(inside) <= LISTED_INSIDE:
                paths += inside
        names = (str(path.relative_to(root)) for path in sorted(paths))
        field: Any = self.fields["entry"]
        field.choices = [("", ""), *((name, name) for name in names if name.isprintable())]
        field.help_text = (
            "Images there are read in place, and not copied."
            if paths
            else "It is empty. Whoever runs the server can put an archive there that is too large "
            "to upload."
        )

    def clean(self) -> None:
        upload, entry = self.cleaned_data.get("upload"), self.cleaned_data.get("entry")
        if not self.errors and bool(upload) == bool(entry):
            raise forms.ValidationError("Either upload files or choose from the import folder.")


class ReadingForm(forms.Form):
    """How to read an import's files. `preview` says which columns they have, and their use."""

    seen = forms.CharField(required=False, widget=forms.HiddenInput)
    encoding = forms.ChoiceField(required=False, label="Text files are written in")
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
            ("80-10-10", "80% training, 10% validation, 10% test"),
            ("70-10-20", "70% training, 10% validation, 20% test"),
        ],
        help_text="Each patient goes into one group: to train a model, to tune it, or to test it.",
    )
    blank = forms.ChoiceField(
        required=False,
        label="A blank label is",
        choices=[
            ("", "Absent; unknown in Readroom's own CSV"),
            ("absent", "Absent"),
            ("masked", "Unknown (masked)"),
        ],
    )
    uncertain = forms.ChoiceField(label="A label of -1", choices=UNCERTAIN_AS)
    cohort = forms.ChoiceField(label="The label set holds", choices=COHORTS)
    non_chest = forms.ChoiceField(
        required=False,
        label="Images of another body part",
        choices=[("", "Set them aside"), (KEEP, "Use them: their headers are wrong")],
    )
    missing_images = forms.ChoiceField(
        required=False,
        label="Rows whose image is missing",
        choices=[
            ("", "Leave them out, if any image is there"),
            (KEEP, "Keep them, for their labels"),
        ],
    )

    def __init__(self, source: Import, preview: Preview, data: Any) -> None:
        saved = ReadOptions(**source.options)
        initial = {
            "seen": preview_version(source),
            "encoding": saved.encoding,
            "date_order": saved.date_order,
            "split": saved.split,
            "blank": saved.blank,
            "uncertain": source.label_options.get("uncertain", LabelSet.Uncertain.PRESENT),
            "cohort": source.label_options.get("cohort", LabelSet.Cohort.ALL),
            "non_chest": KEEP if source.keeps_non_chest else "",
            "missing_images": KEEP if saved.keep_missing_images else "",
        }
        super().__init__(data, initial=initial)
        self._header = preview.header
        self._mapped_before = [*saved.columns, *preview.columns]
        # The API takes any encoding's name, so the saved one may not be in the list.
        encodings = dict(ENCODINGS)
        encodings.setdefault(saved.encoding, saved.encoding)
        encoding_field: Any = self.fields["encoding"]
        encoding_field.choices = list(encodings.items())
        self._add_columns(preview)

        if not preview.header and any("HL7" in layout for layout in preview.layouts):
            self.initial["accession"] = saved.columns.get("exam_id", "")
        else:
            self._hide("accession")
        if not preview.header:
            self._hide("date_order")
        if not preview.label_columns and not any(exam.has_labels for exam in preview.exams):
            self._hide("blank", "uncertain", "cohort")
        if not any(exam.images for exam in preview.exams):
            self._hide("non_chest")
        if chestx_ray14.LAYOUT not in preview.layouts:
            self._hide("missing_images")

    def _add_columns(self, preview: Preview) -> None:
        uses = dict.fromkeys(preview.label_columns, LABEL)
        uses.update(dict.fromkeys(preview.attribute_columns, ATTRIBUTE))
        uses.update((name, field) for field, name in preview.columns.items())
        choices = [("", "Ignore"), (ATTRIBUTE, "an attribute to keep")]
        choices += [(field, field.replace("_", " ")) for field in SPELLINGS]
        choices.append((LABEL, "a finding's label"))
        for number, name in enumerate(preview.header):
            self.fields[f"column-{number}"] = forms.ChoiceField(
                label=name,
                required=False,
                choices=choices,
                initial=uses.get(name),
                help_text=preview.columns_left_out.get(name, ""),
            )

    def _hide(self, *names: str) -> None:
        for name in names:
            self.fields[name].widget = forms.HiddenInput()

    @property
    def changes_options(self) -> bool:
        return any(name != "seen" for name in self.changed_data)

    @property
    def keeps_non_chest(self) -> bool:
        return self.cleaned_data["non_chest"] == KEEP

    @property
    def columns(self) -> list[forms.BoundField]:
        return [self[f"column-{number}"] for number in range(len(self._header))]

    @property
    def settings(self) -> list[forms.BoundField]:
        return [self[name] for name in self.declared_fields]

    def read_options(self) -> ReadOptions:
        chosen = self.cleaned_data
        uses = [(chosen[column.name], column.label) for column in self.columns]
        fields = [use for use, _ in uses if use not in ("", LABEL, ATTRIBUTE)]
        if twice := next((field for field in fields if fields.count(field) > 1), None):
            raise Refusal(f"Two columns are marked as {twice.replace('_', ' ')}. Ignore one.")
        # A field without a column is ignored, and not looked for by its usual names.
        columns = dict.fromkeys(self._mapped_before, "")
        if chosen["accession"]:
            columns["exam_id"] = chosen["accession"]
        columns.update((use, str(name)) for use, name in uses if use in fields)
        attributes = [str(name) for use, name in uses if use == ATTRIBUTE]
        return ReadOptions(
            date_order=chosen["date_order"],
            columns=columns,
            label_columns=[str(name) for use, name in uses if use == LABEL] if uses else None,
            attribute_columns=attributes if uses else None,
            keep_missing_images=chosen["missing_images"] == KEEP,
            blank=chosen["blank"],
            split=chosen["split"],
            encoding=chosen["encoding"],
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
        current = current_label_set(dataset)
        findings = sorted((f["key"], f["name"]) for f in current.findings) if current else []
        field: Any = self.fields["finding"]
        field.choices = [("", "Any labels" if current else "No label set yet"), *findings]
        if data.get("finding"):
            for name, values in CHOICES.items():
                choices = [("", f"Any {name}"), *((value, value) for value in values)]
                self.fields[name] = forms.ChoiceField(required=False, choices=choices)
        for each in self.fields:
            self.fields[each].widget.attrs["aria-label"] = each.title()
