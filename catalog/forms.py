from pathlib import Path
from typing import Any

from django import forms
from django.conf import settings

from corpus.formats.limits import MAX_UPLOAD_BYTES
from curation.ontology_files import SHIPPED

LISTED_ENTRIES = 500


class DatasetForm(forms.Form):
    name = forms.CharField(max_length=100)
    ontology = forms.ChoiceField(choices=list(SHIPPED.items()))


class ImportForm(forms.Form):
    upload = forms.FileField(
        required=False, help_text="A table, or a zip of a table with its images."
    )
    entry = forms.ChoiceField(required=False, label="Or choose from the import folder")
    date_order = forms.ChoiceField(
        required=False,
        choices=[("", "As the table shows"), ("dmy", "Day first"), ("mdy", "Month first")],
        help_text="Needed only if every date could be read two ways.",
    )

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        names = sorted(path.name for path in settings.READROOM_IMPORT_DIR.glob("[!.]*"))
        field: Any = self.fields["entry"]
        field.choices = [("", ""), *((name, name) for name in names[:LISTED_ENTRIES])]
        field.help_text = "Images there are read in place, and not copied."

    def clean(self) -> None:
        upload, entry = self.cleaned_data.get("upload"), self.cleaned_data.get("entry")
        if not self.errors and bool(upload) == bool(entry):
            raise forms.ValidationError("Either upload a file or choose from the import folder.")
        if upload and upload.size > MAX_UPLOAD_BYTES:
            raise forms.ValidationError(
                f"The file is over {MAX_UPLOAD_BYTES // 2**30} GiB, the limit."
            )

    @property
    def chosen_path(self) -> Path:
        return settings.READROOM_IMPORT_DIR / self.cleaned_data["entry"]
