"""Reading single values of a DICOM header, where one bad value must not cost the image."""

import functools
import math

import pydicom
from pydicom.multival import MultiValue

# pydicom is slow to look a keyword up, and slower if the header lacks it.
_tag_of = functools.cache(pydicom.tag.Tag)


def element_of(header: pydicom.Dataset, keyword: str) -> pydicom.DataElement | None:
    """None if it is missing or damaged."""
    tag = _tag_of(keyword)
    try:
        return header.get(tag)
    except Exception:  # pydicom raises anything at all on a damaged value.
        return None


def values_of(header: pydicom.Dataset, keyword: str) -> list[object]:
    element = element_of(header, keyword)
    value = None if element is None else element.value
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
