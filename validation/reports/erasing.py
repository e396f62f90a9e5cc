"""Taking a patient out of validations and uploaded references. Results over many exams stay."""

from collections.abc import Collection

from accounts.models import Dataset
from validation.reports.exam_files import blank_exams, has_any
from validation.reports.models import Validation
from validation.reports.uploads import erase_from_reference
from validation.reports.validations import validations_of


def erase_from_validations(dataset: Dataset, exam_ids: Collection[int]) -> None:
    """It may be done again."""
    for validation in validations_with(dataset, exam_ids):
        removed = blank_exams(validation, exam_ids)
        dataset.validations.filter(pk=validation.pk).update(removed_exams=removed)
    for validation in validations_of(dataset):
        if not validation.is_done:
            validation.file.unlink(missing_ok=True)  # A retry writes it again.
    for reference in dataset.uploaded_references.all():
        erase_from_reference(reference, exam_ids)


def validations_with(dataset: Dataset, exam_ids: Collection[int]) -> list[Validation]:
    done = (validation for validation in validations_of(dataset) if validation.is_done)
    return [validation for validation in done if has_any(validation.file, exam_ids)]
