import pytest
from pydicom import uid
from pydicom.dataset import Dataset

from corpus.formats.dicom_renditions import Rendition, rendition_of


@pytest.mark.parametrize(
    ("fields", "rendition"),
    [
        ({}, Rendition.ORIGINAL),
        ({"SeriesDescription": "Chest PA, strawberry protocol"}, Rendition.ORIGINAL),
        ({"ImageType": ["DERIVED", "PRIMARY", "POST_PROCESSED"]}, Rendition.PROCESSED),
        ({"ImageType": "DERIVED", "DerivationDescription": "From raw"}, Rendition.PROCESSED),
        ({"BurnedInAnnotation": "YES"}, Rendition.MARKED),
        ({"ImageType": ["DERIVED", "SECONDARY"]}, Rendition.COPY),
        ({"SOPClassUID": uid.SecondaryCaptureImageStorage}, Rendition.COPY),
        ({"SeriesDescription": "PA_BoneSuppressed"}, Rendition.ENHANCED),
        ({"ImageType": ["DERIVED", "PRIMARY", "", "SOFT_TISSUE"]}, Rendition.ENHANCED),
        ({"DerivationDescription": "Edge-enhanced"}, Rendition.ENHANCED),
        ({"SeriesDescription": "CAD results"}, Rendition.OVERLAID),
        ({"SamplesPerPixel": 3}, Rendition.OVERLAID),
        ({"PresentationIntentType": "FOR PROCESSING"}, Rendition.RAW),
        ({"SOPClassUID": uid.DigitalXRayImageStorageForProcessing}, Rendition.RAW),
        ({"SeriesDescription": "PA_RAW"}, Rendition.RAW),
    ],
)
def test_a_header_says_how_far_its_image_is_from_the_one_that_was_read(fields, rendition):
    header = Dataset()
    header.update(fields)
    assert rendition_of(header) == rendition
    assert rendition.description


def test_an_overlay_plane_marks_an_image():
    header = Dataset()
    header.add_new((0x6002, 0x0010), "US", 64)
    assert rendition_of(header) == Rendition.MARKED
