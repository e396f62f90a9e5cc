"""DICOM's modality and VOI transforms (PS3.3 C.11.1 and C.11.2).

pydicom's own functions misread 8-bit tables, and a signed first value written as unsigned.
"""

from typing import NamedTuple

import numpy as np
import pydicom
from numpy.typing import NDArray

from corpus.formats.dicom_values import items_of, numbers_of, text_of

WORD = 2**16
SIGMOID_POINTS = 1024


class Lut(NamedTuple):
    first: int  # the input value that the first entry is for
    entries: NDArray[np.uint16]
    bits: int


class Voi(NamedTuple):
    """A window in modality values, and perhaps brightness from 0 to 1 at even steps across it."""

    low: float
    high: float
    curve: tuple[float, ...] = ()


def modality_values(
    stored: NDArray[np.integer], file: pydicom.Dataset
) -> tuple[NDArray[np.float64], float]:
    """The pixels after the modality LUT or rescale, and the step between neighbouring values."""
    if lut := _modality_lut(file):
        places = np.clip(stored.astype(np.int64) - lut.first, 0, len(lut.entries) - 1)
        return lut.entries[places].astype(np.float64), 1.0
    slope, intercept = _rescale(file)
    return stored.astype(np.float64) * slope + intercept, abs(slope)


def keeps_steps(file: pydicom.Dataset) -> bool:
    """Whether the modality transform does no more than add a constant."""
    return _modality_lut(file) is None and _rescale(file)[0] == 1


def voi_transforms(file: pydicom.Dataset) -> list[Voi]:
    """The file's VOI LUT, then its window."""
    transforms = []
    if lut := _read_lut(file, "VOILUTSequence", _may_be_negative(file)):
        curve = (lut.entries / _white_of(lut)).round(5)
        transforms.append(Voi(lut.first, lut.first + len(curve) - 1, tuple(curve.tolist())))
    centres, widths = numbers_of(file, "WindowCenter"), numbers_of(file, "WindowWidth")
    if centres and widths and widths[0] > 0:
        transforms.append(_window(centres[0], widths[0], text_of(file, "VOILUTFunction")))
    return transforms


def _window(centre: float, width: float, function: str) -> Voi:
    if function == "SIGMOID":
        curve = 1 / (1 + np.exp(-4 * np.linspace(-2, 2, SIGMOID_POINTS)))
        return Voi(centre - 2 * width, centre + 2 * width, tuple(curve.tolist()))
    if function == "LINEAR_EXACT":
        return Voi(centre - width / 2, centre + width / 2)
    return Voi(centre - width / 2, centre + width / 2 - 1)


def _white_of(lut: Lut) -> int:
    used_bits = max(int(lut.entries.max()).bit_length(), 1)
    # Many files declare 16 bits and use 12, and would be nearly black if they were believed.
    is_believable = lut.bits - 1 <= used_bits <= lut.bits
    return (1 << (lut.bits if is_believable else used_bits)) - 1


def _modality_lut(file: pydicom.Dataset) -> Lut | None:
    return _read_lut(file, "ModalityLUTSequence", file.PixelRepresentation == 1)


def _rescale(file: pydicom.Dataset) -> tuple[float, float]:
    slope = next(iter(numbers_of(file, "RescaleSlope")), 1.0)
    intercept = next(iter(numbers_of(file, "RescaleIntercept")), 0.0)
    return slope or 1.0, intercept


def _may_be_negative(file: pydicom.Dataset) -> bool:
    """Whether the modality transform can give a negative value."""
    if _modality_lut(file):
        return False
    levels = 1 << int(file.BitsStored)
    lowest = -levels // 2 if file.PixelRepresentation == 1 else 0
    slope, intercept = _rescale(file)
    return min(lowest * slope, (lowest + levels - 1) * slope) + intercept < 0


def _read_lut(file: pydicom.Dataset, keyword: str, has_signed_input: bool) -> Lut | None:
    item = next(iter(items_of(file, keyword)), pydicom.Dataset())
    # One VR serves all three numbers, though only the second can be negative.
    descriptor = [int(number) % WORD for number in numbers_of(item, "LUTDescriptor")]
    if len(descriptor) != 3 or not item.get("LUTData"):
        return None
    count, first, bits = descriptor
    count = count or WORD
    if first >= WORD // 2 and (has_signed_input or first + count > WORD):
        first -= WORD

    if isinstance(item.LUTData, bytes):
        order = "<" if file.file_meta.TransferSyntaxUID.is_little_endian else ">"
        entries = np.frombuffer(item.LUTData, f"{order}u2", len(item.LUTData) // 2)
    else:
        entries = np.atleast_1d(item.LUTData)
    entries = entries.astype("<u2")
    # The standard packs two 8-bit entries into a word, and notes that some files do not.
    if bits == 8 and len(entries) < count:
        entries = entries.view(np.uint8).astype(np.uint16)
    return Lut(first, entries[:count], bits)
