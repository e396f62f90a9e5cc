import io

import numpy as np
import PIL.Image
import pydicom
import pytest
from pydicom import uid
from pydicom.pixels import apply_voi_lut

from common.refusal import Refusal
from corpus.formats.dicom_headers import without_identity
from corpus.formats.radiographs import decode_radiograph
from tests.dicoms import dicom, lut

RAMP = np.arange(4096).reshape(64, 64)


def shown(content):
    radiograph = decode_radiograph(content)
    return radiograph.display.brightness(radiograph.pixels).ravel()


def encoded(pixels, kind):
    content = io.BytesIO()
    PIL.Image.fromarray(pixels).save(content, kind)
    return content.getvalue()


def test_the_window_applies_after_the_rescale_and_clips_no_pixel():
    content = dicom(
        RAMP, RescaleSlope=2, RescaleIntercept=-1000, WindowCenter=3000, WindowWidth=2001
    )
    # Stored 1500, 2000 and 2500 are 2000, 3000 and 4000: the window's ends and middle.
    assert shown(content)[[1499, 2000, 2500]] == pytest.approx([0, 0.5, 1], abs=1e-3)
    assert (decode_radiograph(content).pixels == RAMP).all()


@pytest.mark.parametrize("extra", [{}, {"PresentationLUTShape": "INVERSE"}])
def test_monochrome1_is_inverted_once(extra):
    assert shown(dicom(RAMP, "MONOCHROME1", **extra))[[0, -1]].tolist() == [1, 0]


def test_a_voi_lut_sequence_shapes_the_display():
    content = dicom(RAMP, VOILUTSequence=lut(np.linspace(0, 1, 2001) ** 2 * 65535, first=1000))
    assert shown(content)[[500, 2000, 2500, 3500]] == pytest.approx([0, 0.25, 0.5625, 1], abs=2e-3)


@pytest.mark.parametrize(
    "blanking",
    [
        {"VOILUTSequence": lut(np.zeros(4096))},
        {"VOILUTSequence": lut(np.arange(100), first=30_000)},
        {"WindowCenter": 20_000, "WindowWidth": 10},
    ],
)
def test_a_lut_that_would_blank_the_image_gives_way_to_the_whole_range(blanking):
    assert shown(dicom(RAMP, **blanking)) == pytest.approx(RAMP.ravel() / 4095, abs=1e-4)


def test_a_16_bit_png_keeps_its_depth():
    pixels = (RAMP * 16).astype(np.uint16)
    assert (decode_radiograph(encoded(pixels, "PNG")).pixels == pixels).all()


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"words",
        encoded(RAMP.astype(np.uint8), "JPEG")[:-200],
        encoded(RAMP.astype(np.uint8), "PNG")[:60],
        dicom(RAMP)[:-500],
    ],
    ids=["empty", "text", "cut JPEG", "cut PNG", "cut DICOM"],
)
def test_a_damaged_file_is_refused(content):
    with pytest.raises(Refusal):
        decode_radiograph(content)


@pytest.mark.parametrize(
    "name", ["chest/RG1_JLSN.dcm", "chest/RG1_J2KI.dcm", "not-chest/RG3_JPLL.dcm"]
)
def test_real_monochrome1_files_show_as_pydicom_windows_them_inverted(real_data, name):
    path = real_data / "dicom" / name
    file = pydicom.dcmread(path)
    expected = 1 - apply_voi_lut(file.pixel_array, file) / (2**file.BitsStored - 1)
    assert np.abs(shown(path.read_bytes()) - expected.ravel()).max() < 1e-3


def test_the_mislabelled_real_file_shows_as_the_negative_of_its_twin(real_data):
    folder = real_data / "dicom" / "chest"
    twin = shown(next(folder.glob("1.2.*")).read_bytes())
    assert np.abs(shown((folder / "Fake_MONOHR1.dcm").read_bytes()) + twin - 1).max() < 1e-6


@pytest.mark.parametrize(
    "syntax",
    [
        uid.ImplicitVRLittleEndian,
        uid.DeflatedExplicitVRLittleEndian,
        uid.ExplicitVRBigEndian,
        uid.RLELossless,
        uid.JPEG2000Lossless,
    ],
)
def test_each_transfer_syntax_gives_the_same_pixels_also_in_a_copy(syntax):
    pixels = np.random.default_rng(0).integers(0, 4096, (64, 48))
    file, content = pydicom.dcmread(io.BytesIO(dicom(pixels))), io.BytesIO()
    if syntax.is_compressed:
        file.compress(syntax)
    elif not syntax.is_little_endian:
        file.PixelData = pixels.astype(">u2").tobytes()
    file.file_meta.TransferSyntaxUID = syntax
    pydicom.dcmwrite(content, file)
    for each in (content.getvalue(), without_identity(content.getvalue())):
        assert np.array_equal(decode_radiograph(each).pixels, pixels - pixels.min())
