"""Decoding PNG, JPEG and DICOM into one shape, known by content and not by name."""

import io
import warnings
from dataclasses import dataclass

import numpy as np
import PIL.Image
import PIL.ImageOps
import pydicom
from numpy.typing import NDArray
from pydicom.multival import MultiValue
from pydicom.pixels import apply_modality_lut, apply_voi

from common.refusal import Refusal
from corpus.formats.dicom_headers import is_dicom
from corpus.formats.limits import MAX_PIXELS

CURVE_POINTS = 1024
# A display that leaves fewer than this share of pixels between black and white shows nothing.
VISIBLE_SHARE = 0.02

# Both quote what they complain about, and `_check_size` is the stricter limit.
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

    def picture(self) -> PIL.Image.Image:
        """As a person first sees it, in 8 bits."""
        return PIL.Image.fromarray(np.rint(self.display.brightness(self.pixels) * 255).astype("u1"))


def is_picture(start: bytes) -> bool:
    return start.startswith((b"\x89PNG", b"\xff\xd8\xff"))


def decode_radiograph(content: bytes) -> Radiograph:
    try:
        if is_dicom(content):
            return _decode_dicom(pydicom.dcmread(io.BytesIO(content), force=True))
        if is_picture(content):
            return _decode_picture(content)
    except Refusal:
        raise
    except PIL.Image.DecompressionBombError:
        raise Refusal(f"the image has over {MAX_PIXELS:,} pixels, the limit") from None
    except Exception as error:  # Decoders raise anything at all on a damaged file.
        kind = type(error).__name__
        raise Refusal(f"the file is damaged, or its compression is unsupported ({kind})") from None
    raise Refusal("the file is not a PNG, JPEG or DICOM image")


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

    # Pixels count whole steps up from the lowest value, so that a rescale loses no depth.
    values = apply_modality_lut(stored, file)
    origin = float(values.min())
    step = 1.0 if "ModalityLUTSequence" in file else abs(float(file.get("RescaleSlope") or 1))
    step = max(step, (float(values.max()) - origin) / 65535)
    pixels = np.rint((values.astype(np.float64) - origin) / step).astype(np.uint16)

    # MONOCHROME1 and INVERSE come together and describe the same, single inversion.
    inverted = (
        file.PhotometricInterpretation == "MONOCHROME1"
        or file.get("PresentationLUTShape") == "INVERSE"
    )
    displays = [
        Display((low - origin) / step, (high - origin) / step, curve, inverted)
        for low, high, curve in _voi_transforms(file)
    ]
    whole_range = Display(0, float(pixels.max()), (), inverted)
    display = next((shown for shown in displays if _shows_image(shown, pixels)), whole_range)

    spacing = _pair(file.get("PixelSpacing")) or _pair(file.get("ImagerPixelSpacing"))
    height, width = spacing or _pair(file.get("PixelAspectRatio")) or (1, 1)
    return Radiograph(pixels, display, spacing, height / width)


def _voi_transforms(file: pydicom.Dataset) -> list[tuple[float, float, tuple[float, ...]]]:
    """The file's VOI LUT and its window, each as low, high and curve in modality values."""
    transforms: list[tuple[float, float, tuple[float, ...]]] = []
    if file.get("VOILUTSequence") and file.VOILUTSequence[0].get("LUTData"):
        entries, first, _ = file.VOILUTSequence[0].LUTDescriptor
        last = first + (entries or 65536) - 1
        inputs = np.rint(np.linspace(first, last, CURVE_POINTS)).astype(np.int32)
        table = apply_voi(inputs, file).astype(float)
        # Scaled by what the table holds: many declare 16 bits and use 12.
        curve = (table - table.min()) / max(np.ptp(table), 1)
        transforms.append((first, last, tuple(curve.round(5).tolist())))
    centre, width = _first(file.get("WindowCenter")), _first(file.get("WindowWidth"))
    if centre is not None and width:
        function = file.get("VOILUTFunction")
        if function == "SIGMOID":
            curve = 1 / (1 + np.exp(-4 * np.linspace(-2, 2, CURVE_POINTS)))
            transforms.append((centre - 2 * width, centre + 2 * width, tuple(curve.tolist())))
        else:
            top = centre + width / 2 - (0 if function == "LINEAR_EXACT" else 1)
            transforms.append((centre - width / 2, top, ()))
    return transforms


def _shows_image(display: Display, pixels: NDArray[np.uint16]) -> bool:
    shades = display.brightness(pixels[::4, ::4])
    between = np.mean((shades > 0.01) & (shades < 0.99))
    return bool(between >= VISIBLE_SHARE and np.ptp(shades) > 0.1)


def _first(value: float | MultiValue | None) -> float | None:
    if isinstance(value, MultiValue):
        value = value[0] if value else None
    return None if value is None else float(value)


def _pair(value: object) -> tuple[float, float] | None:
    if isinstance(value, MultiValue) and len(value) == 2 and all(v and v > 0 for v in value):
        return float(value[0]), float(value[1])
    return None
