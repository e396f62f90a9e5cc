import numpy as np
import pytest
from pydicom.dataset import Dataset

from corpus.formats.dicom_headers import image_facts
from tests.dicoms import dicom


def facts(**header):
    return image_facts(
        dicom(np.ones((4, 4)), ViewPosition="AP", SpecificCharacterSet="ISO_IR 192", **header)
    )


def coded(value, meaning=""):
    code = Dataset()
    code.CodeValue, code.CodeMeaning = value, meaning
    return [code]


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ({"BodyPartExamined": "KNEE"}, "body part says knee"),
        ({"BodyPartExamined": "TSPINE", "StudyDescription": "Chest, spine"}, "says spine"),
        ({"AnatomicRegionSequence": coded("72696002")}, "anatomic region says knee"),
        ({"AnatomicRegionSequence": coded("L1", "Left ankle")}, "says foot"),
        ({"SeriesDescription": "Thoracic spine AP"}, "says spine"),
        ({"SeriesDescription": "Columna torácica"}, "says spine"),
        ({"SeriesDescription": "Hüfte links, Mrs Doe"}, "description says hip"),
        ({"ProtocolName": "XR_ABDOMEN_SUPINE"}, "says abdomen"),
        ({"StudyDescription": "Épaule droite"}, "study description says shoulder"),
        ({"Modality": "CT", "BodyPartExamined": "CHEST"}, "modality is CT"),
    ],
)
def test_another_part_is_named_and_keeps_its_view_for_whoever_overrules(header, cause):
    assert facts(**header).not_chest.endswith(cause)
    assert facts(**header).view == ("frontal", "AP")


@pytest.mark.parametrize(
    "header",
    [
        {},
        {"BodyPartExamined": "UNKNOWN"},
        {"BodyPartExamined": "CHESTABDOMEN"},
        {"SeriesDescription": "Tórax", "StudyDescription": "Rodilla"},
        {"SeriesDescription": "胸部"},
        {"SeriesDescription": "AP, hands on hips"},
        {"StudyDescription": "Chest and abdomen"},
        {"AnatomicRegionSequence": coded("T-D3000")},
    ],
)
def test_a_chest_or_an_unstated_part_is_used(header):
    assert facts(**header).not_chest == ""
    assert facts(**header).view == ("frontal", "AP")


@pytest.mark.parametrize(
    "header",
    [
        {"BodyPartExamined": "CHEST", "SeriesDescription": "Knee"},
        {"BodyPartExamined": "ABDOMEN", "SeriesDescription": "Thorax"},
        {"BodyPartExamined": "RIB"},
    ],
)
def test_a_doubtful_part_is_left_for_a_person_to_sort(header):
    assert facts(**header).not_chest == ""
    assert facts(**header).view == ("unknown", "")


def test_real_files_are_chests_or_not_as_their_folder_says(real_data):
    for path in (real_data / "dicom").glob("*chest/*.dcm"):
        is_chest = not image_facts(path.read_bytes()).not_chest
        assert is_chest == (path.parent.name == "chest"), path.name
