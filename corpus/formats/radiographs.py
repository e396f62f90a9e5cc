"""Decoding PNG, JPEG and DICOM into one shape, known by content and not by name."""

import contextlib
import io
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import PIL.Image
import PIL.ImageOps
import pydicom
from numpy.typing import NDArray

from common.refusal import Refusal
from corpus.formats.dicom_covers import PADDING, SHOWN, SHUTTER, Cover, cover_of
from corpus.formats.dicom_headers import is_dicom
from corpus.formats.dicom_luts import keeps_steps, modality_values, voi_transforms
from corpus.formats.dicom_values import numbers_of
from corpus.formats.limits import MAX_PIXELS

# A display that leaves fewer than this share of pixels between black and white shows nothing.
VISIBLE_SHARE = 0.02

# pydicom's warnings quote header values, which must stay out of logs. Pillow's warns of a size
# that `_check_size` refuses anyway.
warnings.filterwarnings("ignore", module="pydicom")
warnings.filterwarnings("ignore", category=PIL.Image.DecompressionBombWarning)


@dataclass(frozen=True)
class Display:
    """How pixels become brightness: a window, then perhaps a curve, then perhaps an inversion."""

    low: float
    high: float
    curve: tuple[float, ...] = ()  # brightness from 0 to 1 at even steps from low to high
    inverted: bool = False

    def brightness(self, pixels: NDArray[np.uint16]) -> NDArray[np.float32]:
        levels = np.arange(int(pixels.max()) + 1)
        shade = np.clip((levels - self.low) / max(self.high - self.low, 1e-6), 0, 1)
        if self.curve:
            shade = np.interp(shade, np.linspace(0, 1, len(self.curve)), self.curve)
        return (1 - shade if self.inverted else shade).astype(np.float32)[pixels]


@dataclass(frozen=True)
class Radiograph:
    pixels: NDArray[np.uint16]  # after the modality LUT, unclipped
    display: Display
    spacing: tuple[float, float] | None = None  # millimetres between rows, between columns
    aspect: float = 1.0  # a pixel's height over its width
    cover: Cover | None = None

    def picture(self) -> PIL.Image.Image:
        """As a person first sees it, in 8 bits."""
        brightness = self.display.brightness(self.pixels)
        if self.cover:
            brightness[self.cover.kinds == PADDING] = 0
            brightness[self.cover.kinds == SHUTTER] = self.cover.shutter_brightness
        return PIL.Image.fromarray(np.rint(brightness * 255).astype(np.uint8))


def is_picture(start: bytes) -> bool:
    return start.startswith((b"\x89PNG", b"\xff\xd8\xff"))


def decode_radiograph(content: bytes) -> Radiograph:
    with _damage_refused():
        if is_dicom(content):
            return _decode_dicom(pydicom.dcmread(io.BytesIO(content), force=True))
        if is_picture(content):
            return _decode_picture(content)
    raise Refusal("the file is not a PNG, JPEG or DICOM image")


def decode_dicom(file: pydicom.Dataset) -> Radiograph:
    with _damage_refused():
        return _decode_dicom(file)


@contextlib.contextmanager
def _damage_refused() -> Iterator[None]:
    try:
        yield
    except Refusal:
        raise
    except PIL.Image.DecompressionBombError:
        raise Refusal(f"the image has over {MAX_PIXELS:,} pixels, the limit") from None
    except Exception as error:  # Decoders raise anything at all on a damaged file.
        kind = type(error).__name__
        raise Refusal(f"the file is damaged, or its compression is unsupported ({kind})") from None


def _check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_PIXELS:
        raise Refusal(f"the image has over {MAX_PIXELS:,} pixels, the limit")


def _decode_picture(content: bytes) -> Radiograph:
    opened = PIL.Image.open(io.BytesIO(content), formats=["PNG", "JPEG"])
    _check_size(*opened.size)
    picture = PIL.ImageOps.exif_transpose(opened)
    if picture.mode.startswith("I"):
        pixels = np.asarray(picture).astype(np.uint16)
        return Radiograph(pixels, Display(float(pixels.min()), float(pixels.max())))
    return Radiograph(np.asarray(picture.convert("L")).astype(np.uint16), Display(0, 255))


def _decode_dicom(file: pydicom.Dataset) -> Radiograph:
    stored = _stored_pixels(file)
    spacing = _pair(file, "PixelSpacing") or _pair(file, "ImagerPixelSpacing")
    height, width = spacing or _pair(file, "PixelAspectRatio") or (1, 1)
    aspect = height / width
    cover = cover_of(stored, file, aspect)
    pixels, origin, step = _in_steps(stored, file, cover)

    # MONOCHROME1 and INVERSE come together and describe the same, single inversion.
    inverted = (
        file.PhotometricInterpretation == "MONOCHROME1"
        or file.get("PresentationLUTShape") == "INVERSE"
    )
    displays = [
        Display((low - origin) / step, (high - origin) / step, curve, inverted)
        for low, high, curve in voi_transforms(file)
    ]
    sample = pixels[cover.kinds == SHOWN] if cover else pixels[::4, ::4]
    whole_range = Display(0, float(pixels.max()), (), inverted)
    display = next((each for each in displays if _shows_image(each, sample)), whole_range)
    if cover:
        # What a shutter hides, such as a name, must not reach the browser.
        pixels[cover.kinds != SHOWN] = pixels.max() if inverted else 0
    return Radiograph(pixels, display, spacing, aspect, cover)


def _in_steps(
    stored: NDArray[np.integer], file: pydicom.Dataset, cover: Cover | None
) -> tuple[NDArray[np.uint16], float, float]:
    """Whole steps up from the lowest value, so that a rescale loses no depth; that; and a step."""
    # Most files need no floats, which take ten times as long.
    if stored.itemsize <= 2 and keeps_steps(file):
        levels = stored[cover.kinds == SHOWN] if cover else stored
        ends = np.array([levels.min(), levels.max()])
        pixels = stored.clip(*ends).astype(np.uint16, copy=False)
        pixels -= ends.astype(np.uint16)[0]
        return pixels, float(modality_values(ends, file)[0][0]), 1.0
    values, step = modality_values(stored, file)
    shown = values[cover.kinds == SHOWN] if cover else values
    origin, top = float(shown.min()), float(shown.max())
    step = max(step, (top - origin) / 65535)
    return np.rint((values.clip(origin, top) - origin) / step).astype(np.uint16), origin, step


def _stored_pixels(file: pydicom.Dataset) -> NDArray[np.integer]:
    if not file.get("PixelData"):
        raise Refusal("the DICOM file holds no image")
    _check_size(file.Rows, file.Columns)
    if int(file.get("NumberOfFrames") or 1) > 1:
        raise Refusal("the DICOM file has several frames, so it is not a radiograph")
    if file.PhotometricInterpretation == "PALETTE COLOR":
        raise Refusal("the DICOM file has a colour palette, so it is not a radiograph")
    if "TransferSyntaxUID" not in file.file_meta:
        file.file_meta.TransferSyntaxUID = pydicom.uid.ImplicitVRLittleEndian
    if file.file_meta.TransferSyntaxUID == pydicom.uid.JPEGExtended12Bit and file.BitsStored > 8:
        raise Refusal("the DICOM file is 12-bit lossy JPEG, which cannot be decoded reliably")
    stored = file.pixel_array
    if stored.ndim == 3:
        stored = np.rint(stored.mean(axis=2)).astype(stored.dtype)
    return stored


def _shows_image(display: Display, sample: NDArray[np.uint16]) -> bool:
    shades = display.brightness(sample)
    between = np.mean((shades > 0.01) & (shades < 0.99))
    return bool(between >= VISIBLE_SHARE and np.ptp(shades) > 0.1)


def _pair(file: pydicom.Dataset, keyword: str) -> tuple[float, float] | None:
    numbers = numbers_of(file, keyword)
    if len(numbers) == 2 and min(numbers) > 0:
        return numbers[0], numbers[1]
    return None
