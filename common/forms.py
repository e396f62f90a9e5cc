from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.forms import BaseForm, FileField, FileInput, ValidationError
from django.http import QueryDict

from common.refusal import Refusal


@contextmanager
def refusals_as_errors(form: BaseForm | None = None) -> Iterator[None]:
    """Show a refusal in the form, so that what was typed stays. Inside validation, pass none."""
    try:
        yield
    except Refusal as refusal:
        if form is None:
            raise ValidationError(str(refusal)) from None
        form.add_error(None, str(refusal))


def ids_in(data: QueryDict, name: str) -> list[int]:
    return [int(value) for value in data.getlist(name) if value.isdecimal() and len(value) < 19]


def id_in(data: QueryDict, name: str) -> int:
    """0, which no row has, if it is missing or no number."""
    return next(iter(ids_in(data, name)), 0)


def words_in(data: QueryDict, name: str) -> list[str]:
    return data.get(name, "").replace("\0", " ").split()[:20]


class FilesInput(FileInput):
    allow_multiple_selected = True


class FilesField(FileField):
    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        files = [FileField.clean(self, each, initial) for each in data or [None]]
        return [file for file in files if file]
