"""Reading single values of a DICOM header, where one bad value must not cost the image."""

import math

import pydicom
from pydicom.multival import MultiValue


def values_of(header: pydicom.Dataset, keyword: str) -> list[object]:
    try:
        value = header.get(keyword)
    except Exception:  # pydicom raises anything at all on a damaged value.
        return []
    if isinstance(value, MultiValue | list | pydicom.Sequence):
        return list(value)
    return [] if value is None else [value]


def text_of(header: pydicom.Dataset, keyword: str) -> str:
    text = "\\".join(str(value) for value in values_of(header, keyword))
    return text.replace("\0", "").strip()


def items_of(header: pydicom.Dataset, keyword: str) -> list[pydicom.Dataset]:
    return [item for item in values_of(header, keyword) if isinstance(item, pydicom.Dataset)]


def numbers_of(header: pydicom.Dataset, keyword: str) -> list[float]:
    """Empty unless every value is a finite number."""
    try:
        numbers = [float(str(value)) for value in values_of(header, keyword)]
    except ValueError:
        return []
    return numbers if all(map(math.isfinite, numbers)) else []
