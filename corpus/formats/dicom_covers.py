"""The pixels that a DICOM file says not to show: padding and shutters (C.7.5.1.1.2, C.7.6.11)."""

from dataclasses import dataclass

import numpy as np
import PIL.Image
import PIL.ImageDraw
import pydicom
from numpy.typing import NDArray

from corpus.formats.dicom_values import numbers_of, text_of

SHOWN, PADDING, SHUTTER = 0, 1, 2  # static/viewer/render.js knows these numbers
WHITE = 0xFFFF

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Cover:
    """A covered pixel has one brightness, whatever the window or inversion. Padding is black."""

    kinds: NDArray[np.uint8]  # SHOWN, PADDING or SHUTTER for each pixel
    shutter_brightness: float


def cover_of(stored: NDArray[np.integer], file: pydicom.Dataset, aspect: float) -> Cover | None:
    kinds = np.zeros(stored.shape, np.uint8)
    if (padding := _padding(stored, file)) is not None:
        kinds[padding] = PADDING
    for shape in text_of(file, "ShutterShape").upper().split("\\"):
        opening = _opening(shape.strip(), file, aspect)
        # Some devices write a shutter of zeros, which would hide the whole image.
        if opening is not None and opening.any():
            kinds[~opening] = SHUTTER
    if not kinds.any() or kinds.all():
        return None
    value = next(iter(numbers_of(file, "ShutterPresentationValue")), 0)
    return Cover(kinds, min(max(value / WHITE, 0), 1))


def _padding(stored: NDArray[np.integer], file: pydicom.Dataset) -> Mask | None:
    if not (value := numbers_of(file, "PixelPaddingValue")) or file.SamplesPerPixel != 1:
        return None
    ends = np.array(value + numbers_of(file, "PixelPaddingRangeLimit"), np.int64)
    # They are signed when the pixels are, whichever VR they were written with.
    ends = ends.astype(np.int16 if file.PixelRepresentation == 1 else np.uint16)
    padding: Mask = (stored >= ends.min()) & (stored <= ends.max())
    return padding


def _opening(shape: str, file: pydicom.Dataset, aspect: float) -> Mask | None:
    """What one shutter leaves visible, edges included. Rows and columns count from 1."""
    rows = np.arange(1, file.Rows + 1)[:, None]
    columns = np.arange(1, file.Columns + 1)[None, :]

    def numbers(*keywords: str) -> list[float]:
        return [number for keyword in keywords for number in numbers_of(file, keyword)]

    if shape == "RECTANGULAR":
        across = numbers("ShutterLeftVerticalEdge", "ShutterRightVerticalEdge")
        down = numbers("ShutterUpperHorizontalEdge", "ShutterLowerHorizontalEdge")
        if len(across) == len(down) == 2:
            in_columns = (columns >= across[0]) & (columns <= across[1])
            return in_columns & (rows >= down[0]) & (rows <= down[1])
    if shape == "CIRCULAR":
        circle = numbers("CenterOfCircularShutter", "RadiusOfCircularShutter")
        if len(circle) == 3 and circle[2] > 0:
            row, column, radius = circle
            # The radius counts pixels along a row, and pixels need not be square.
            return np.hypot((rows - row) * aspect, columns - column) <= radius
    if shape == "POLYGONAL":
        vertices = numbers("VerticesOfThePolygonalShutter")
        if len(vertices) >= 6 and len(vertices) % 2 == 0:
            corners = [(column - 1, row - 1) for row, column in np.reshape(vertices, (-1, 2))]
            picture = PIL.Image.new("1", (file.Columns, file.Rows))
            PIL.ImageDraw.Draw(picture).polygon(corners, fill=1)
            return np.asarray(picture)
    return None
