import numpy as np
import pytest
from pydicom import DataElement

from corpus.formats.radiographs import decode_radiograph
from tests.dicoms import dicom, greys

RAMP = np.arange(1000, 1256).reshape(16, 16)
GREY = np.arange(81).reshape(9, 9) + 100
WIDE_WINDOW = {"WindowCenter": 128, "WindowWidth": 256}
RECTANGLE = {
    "ShutterLeftVerticalEdge": 2,
    "ShutterRightVerticalEdge": 5,
    "ShutterUpperHorizontalEdge": 3,
    "ShutterLowerHorizontalEdge": 9,
}
CIRCLE = {"CenterOfCircularShutter": [4, 5], "RadiusOfCircularShutter": 2}


def padded(ramp, *values):
    return np.hstack([np.tile(values, (16, 1)), ramp])


def widths_shown(**fields):
    contrast = 3 * GREY - 295
    return (greys(dicom(contrast, **WIDE_WINDOW, **fields)) > 0).sum(axis=1).tolist()


@pytest.mark.parametrize("photometric", ["MONOCHROME1", "MONOCHROME2"])
@pytest.mark.parametrize(("value", "limit"), [(0, 20), (4095, 4000)])
def test_padding_is_black_and_the_rest_fills_the_grey_range(photometric, value, limit):
    content = dicom(
        padded(RAMP, value, (value + limit) // 2, limit),
        photometric,
        value=DataElement("PixelPaddingValue", "US", value),
        limit=DataElement("PixelPaddingRangeLimit", "US", limit),
    )
    expected = 1255 - RAMP if photometric == "MONOCHROME1" else RAMP - 1000
    assert np.array_equal(greys(content), padded(expected, 0, 0, 0))


@pytest.mark.parametrize(("vr", "value"), [("SS", -2000), ("US", 2**16 - 2000)])
def test_padding_is_a_stored_value_before_the_rescale(vr, value):
    content = dicom(
        padded(RAMP, -2000),
        RescaleSlope=2,
        RescaleIntercept=7,
        value=DataElement("PixelPaddingValue", vr, value),
    )
    assert np.array_equal(greys(content), padded(RAMP - 1000, 0))


@pytest.mark.parametrize("photometric", ["MONOCHROME1", "MONOCHROME2"])
@pytest.mark.parametrize(("value", "grey"), [(None, 0), (0, 0), (0x8080, 128), (0xFFFF, 255)])
def test_a_shutter_has_its_own_grey_and_leaves_its_edges_visible(photometric, value, grey):
    fields = {"ShutterShape": "RECTANGULAR", "ShutterPresentationValue": value, **RECTANGLE}
    expected = np.full((9, 9), grey)
    expected[2:, 1:5] = (255 - GREY if photometric == "MONOCHROME1" else GREY)[2:, 1:5]
    assert np.array_equal(greys(dicom(GREY, photometric, **WIDE_WINDOW, **fields)), expected)


def test_a_circle_is_round_on_the_screen():
    assert widths_shown(ShutterShape="CIRCULAR", **CIRCLE) == [0, 1, 3, 5, 3, 1, 0, 0, 0]
    tall_pixels = widths_shown(ShutterShape="CIRCULAR", PixelAspectRatio=[2, 1], **CIRCLE)
    assert tall_pixels == [0, 0, 1, 5, 1, 0, 0, 0, 0]


def test_a_polygon_is_given_as_rows_and_columns():
    triangle = [2, 1, 6, 1, 6, 5]
    widths = widths_shown(ShutterShape="POLYGONAL", VerticesOfThePolygonalShutter=triangle)
    assert widths == [0, 1, 2, 3, 4, 5, 0, 0, 0]


def test_several_shutters_leave_what_all_of_them_leave():
    widths = widths_shown(ShutterShape=["RECTANGULAR", "CIRCULAR"], **RECTANGLE, **CIRCLE)
    assert widths == [0, 0, 2, 3, 2, 1, 0, 0, 0]


@pytest.mark.parametrize("edges", [{}, dict.fromkeys(RECTANGLE, 0)])
def test_an_unusable_shutter_hides_nothing(edges):
    assert widths_shown(ShutterShape="RECTANGULAR", **edges) == [9] * 9


def test_what_a_shutter_hides_is_not_in_the_pixels():
    pixels = decode_radiograph(dicom(GREY, ShutterShape="RECTANGULAR", **RECTANGLE)).pixels
    assert not pixels[:2].any()
