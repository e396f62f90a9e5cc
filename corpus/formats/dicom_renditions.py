"""Which of an exam's DICOM images of one view is the one that a radiologist reads."""

import enum
import re

import pydicom
from pydicom import uid

from corpus.formats.dicom_values import text_of


class Rendition(enum.IntEnum):
    """The lowest is the best. It only orders images: many real exams hold nothing but a copy."""

    ORIGINAL = 0  # also an image that does not say, such as a PNG
    PROCESSED = 10  # DERIVED\PRIMARY, as many devices mark their proper images
    MARKED = 20
    COPY = 30
    ENHANCED = 40
    OVERLAID = 50
    RAW = 60

    @property
    def description(self) -> str:
        return DESCRIPTIONS[self]


DESCRIPTIONS = {
    Rendition.ORIGINAL: "the original image",
    Rendition.PROCESSED: "an image processed for reading",
    Rendition.MARKED: "an image with text or marks on it",
    Rendition.COPY: "a secondary copy",
    Rendition.ENHANCED: "a bone-suppressed or enhanced copy",
    Rendition.OVERLAID: "a copy with an overlay or annotations",
    Rendition.RAW: "a raw image, not meant for reading",
}
RAW_WORDS = re.compile(r"\b(?:raw|unprocessed|for processing|rohbild|rohdaten)\b")
OVERLAY_WORDS = re.compile(
    r"\b(?:ai|cad|overlays?|heat ?maps?|annotat\w+|saliency|key images?|screen ?(?:shot|save)\w*)\b"
)
ENHANCED_WORDS = re.compile(
    r"\b(?:bone|bsi|\w*suppress\w*|soft tissue|subtract\w*|edge|enhanc\w+|invert\w*|companion"
    r"|clear ?read|knochen\w*|weichteil\w*)\b"
)
DESCRIBING_FIELDS = ("ImageType", "SeriesDescription", "DerivationDescription", "ImageComments")
OVERLAY_GROUPS = range(0x6000, 0x6020, 2)


def rendition_of(header: pydicom.Dataset) -> Rendition:
    sop_class = text_of(header, "SOPClassUID")
    image_type = text_of(header, "ImageType").upper().split("\\")
    words = " ".join(text_of(header, keyword) for keyword in DESCRIBING_FIELDS)
    words = re.sub(r"[\W_]+", " ", words.lower())

    intent = text_of(header, "PresentationIntentType").upper()
    if intent == "FOR PROCESSING" or sop_class == uid.DigitalXRayImageStorageForProcessing:
        return Rendition.RAW
    # A proper image's description may say that it was made from the raw one.
    if intent != "FOR PRESENTATION" and RAW_WORDS.search(
        text_of(header, "SeriesDescription").lower().replace("_", " ")
    ):
        return Rendition.RAW
    if OVERLAY_WORDS.search(words) or text_of(header, "SamplesPerPixel") == "3":
        return Rendition.OVERLAID
    if ENHANCED_WORDS.search(words):
        return Rendition.ENHANCED
    if (
        "SECONDARY" in image_type
        or sop_class.startswith(uid.SecondaryCaptureImageStorage)
        or text_of(header, "Modality").upper() in ("OT", "SC")
    ):
        return Rendition.COPY
    has_overlay_plane = any((group, 0x0010) in header for group in OVERLAY_GROUPS)
    if has_overlay_plane or text_of(header, "BurnedInAnnotation").upper() == "YES":
        return Rendition.MARKED
    return Rendition.PROCESSED if "DERIVED" in image_type else Rendition.ORIGINAL
