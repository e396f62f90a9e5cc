import numpy as np
import pytest
from pydicom import uid

from tests.dicoms import dicom, greys, lut

RAMP = np.arange(4096).reshape(64, 64)
SQUARES = (np.arange(4096) / 4095) ** 2
SQUARED_RAMP = pytest.approx(255 * SQUARES.reshape(64, 64), abs=1.01)
SYNTAXES = [uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian]


@pytest.mark.parametrize("syntax", SYNTAXES)
@pytest.mark.parametrize("sequence", ["VOILUTSequence", "ModalityLUTSequence"])
@pytest.mark.parametrize("vr", ["OW", "US"])
@pytest.mark.parametrize("packed", [True, False])
def test_an_8_bit_table_is_read_packed_or_with_one_entry_a_word(packed, vr, sequence, syntax):
    table = lut(SQUARES * 255, bits=8, packed=packed, vr=vr)
    assert greys(dicom(RAMP, syntax=syntax, **{sequence: table})) == SQUARED_RAMP


@pytest.mark.parametrize("syntax", SYNTAXES)
@pytest.mark.parametrize("sequence", ["VOILUTSequence", "ModalityLUTSequence"])
@pytest.mark.parametrize("first", [-2048, 2**16 - 2048])
def test_a_table_for_signed_pixels_may_start_below_zero(first, sequence, syntax):
    table = lut(SQUARES * 65535, first)
    assert greys(dicom(RAMP - 2048, syntax=syntax, **{sequence: table})) == SQUARED_RAMP


def test_a_voi_table_starts_below_zero_when_the_rescale_does():
    table = lut(SQUARES * 65535, 2**16 - 5000)
    content = dicom(RAMP, RescaleSlope=1, RescaleIntercept=-5000, VOILUTSequence=table)
    assert greys(content) == SQUARED_RAMP


def test_a_table_for_unsigned_pixels_may_start_high():
    table = lut(SQUARES * 65535, 40_000)
    assert greys(dicom(RAMP + 40_000, bits=16, VOILUTSequence=table)) == SQUARED_RAMP


def test_a_table_of_65536_entries_keeps_its_detail():
    table = lut(np.pad(SQUARES * 65535, (0, 2**16 - 4096), "edge"))
    assert greys(dicom(RAMP, VOILUTSequence=table)) == SQUARED_RAMP


def test_a_table_that_reaches_neither_black_nor_white_is_not_stretched():
    shown = greys(dicom(RAMP, VOILUTSequence=lut(np.linspace(50, 200, 4096), bits=8)))
    assert (shown.min(), shown.max()) == (50, 200)


def test_a_table_that_declares_16_bits_and_uses_12_reaches_white():
    assert greys(dicom(RAMP, VOILUTSequence=lut(SQUARES * 4095))) == SQUARED_RAMP


def test_monochrome1_is_inverted_after_the_table():
    content = dicom(RAMP, "MONOCHROME1", VOILUTSequence=lut(SQUARES * 255, bits=8, packed=True))
    assert 255 - greys(content) == SQUARED_RAMP
