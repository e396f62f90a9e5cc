import csv

import pytest
from pydicom import Dataset

from corpus.formats.dicom_headers import view_of, without_identity
from corpus.formats.radiographs import decode_radiograph


@pytest.mark.parametrize(
    ("header", "view"),
    [
        ({"ViewPosition": "LARGE LATERAL"}, ("lateral", "")),
        ({"ViewPosition": "AP", "SeriesDescription": "lateral"}, ("frontal", "AP")),
        ({"CodeValue": "272479007"}, ("frontal", "PA")),
        ({"CodeMeaning": "left lateral"}, ("lateral", "")),
        ({"SeriesDescription": "Chest_PA"}, ("frontal", "PA")),
        ({"SeriesDescription": "CHEST PA AND LAT"}, ("unknown", "")),
        ({"SeriesDescription": "Left lateral decubitus"}, ("other", "")),
        ({"StudyDescription": "Chest PA"}, ("unknown", "")),
        ({"ViewPosition": "AP", "BodyPartExamined": "KNEE"}, ("unknown", "")),
    ],
)
def test_a_dicom_view_is_stated_or_unknown(header, view):
    file, code = Dataset(), Dataset()
    for name, value in header.items():
        setattr(code if name.startswith("Code") else file, name, value)
    file.ViewCodeSequence = [code]
    assert view_of(file) == view


def test_no_real_header_without_a_view_position_is_taken_for_a_frontal(real_data):
    with (real_data / "reference/open-i-dicom-headers.csv").open(newline="") as file:
        pairs = {(row["View Position"], row["Body Part Examined"]) for row in csv.DictReader(file)}
    for position, part in pairs:
        header = Dataset()
        header.ViewPosition, header.BodyPartExamined = position, part
        stated = "frontal" if position in ("PA", "AP") else "lateral"
        assert view_of(header).view == (stated if position and "CHEST" in part else "unknown")


def test_a_copy_without_identity_shows_the_same_pixels(real_data):
    for name in ("chest/RG1_J2KI.dcm", "not-chest/RG3_JPLL.dcm"):
        whole = (real_data / "dicom" / name).read_bytes()
        copy = without_identity(whole)
        assert b"CompressedSamples" in whole
        assert b"CompressedSamples" not in copy
        assert decode_radiograph(copy).picture() == decode_radiograph(whole).picture()
