"""The little that Readroom takes from a DICOM header. docs/data.md lists it."""

import contextlib
import io
import re
from pathlib import Path
from typing import Any, NamedTuple

import pydicom
from pydicom.dataset import FileMetaDataset

from common.refusal import Refusal
from corpus.formats import cells
from corpus.formats.dicom_regions import Region, region_of
from corpus.formats.dicom_renditions import Rendition, rendition_of
from corpus.formats.dicom_reports import is_structured_report, read_structured_report
from corpus.formats.dicom_values import element_of, items_of, text_of
from corpus.formats.header_attributes import attributes_in
from corpus.formats.records import UNKNOWN, ExamRecord, File, ImageRecord, Records
from corpus.formats.report_files import check_size
from corpus.formats.view_words import View, view_in

RADIOGRAPHS = ("CR", "DX", "RG", "OT", "SC", "")
# What anonymisers write into every file's accession number.
PLACEHOLDER = re.compile(r"0+|x+|anon\D*|removed|unknown|none|null|n/a|\D+ \D+", re.IGNORECASE)
# SNOMED RT and CT codes of DICOM's context group 4010, for files that omit the meaning.
VIEW_CODES = {
    "R-10214": "PA",
    "R-40888": "PA",
    "272479007": "PA",
    "R-10206": "AP",
    "399348003": "AP",
    "R-10202": "frontal",
    "399033003": "frontal",
    "R-102CD": "lateral",
    "399067008": "lateral",
    "R-10236": "lateral",
    "399173006": "lateral",
    "R-10232": "lateral",
    "399198007": "lateral",
}
IDENTITY = {
    "names": ("PatientName", "ReferringPhysicianName", "NameOfPhysiciansReadingStudy"),
    "identifiers": ("PatientID", "AccessionNumber"),
}
# What it takes to show the image as its maker meant.
KEPT_IN_COPIES = """
    SOPClassUID Modality Rows Columns SamplesPerPixel PlanarConfiguration PhotometricInterpretation
    BitsAllocated BitsStored HighBit NumberOfFrames PixelRepresentation
    PixelSpacing ImagerPixelSpacing PixelAspectRatio
    RescaleSlope RescaleIntercept ModalityLUTSequence
    WindowCenter WindowWidth VOILUTFunction VOILUTSequence PresentationLUTShape
    PixelPaddingValue PixelPaddingRangeLimit
    ShutterShape ShutterPresentationValue ShutterLeftVerticalEdge ShutterRightVerticalEdge
    ShutterUpperHorizontalEdge ShutterLowerHorizontalEdge
    CenterOfCircularShutter RadiusOfCircularShutter VerticesOfThePolygonalShutter
    PixelData ExtendedOffsetTable ExtendedOffsetTableLengths
"""


class ImageFacts(NamedTuple):
    """What a header says of its image. The defaults suit a file that has no header."""

    view: View = View()
    rendition: Rendition = Rendition.ORIGINAL
    not_chest: str = ""  # why it is no chest radiograph; empty also when the header does not say
    has_burned_in_text: bool = False


def is_dicom(start: bytes) -> bool:
    return start[128:132] == b"DICM" or start[:2] in (b"\x02\x00", b"\x08\x00")


def read_dicom_file(file: File) -> Records:
    header = _header(file.path)
    if is_structured_report(header):
        check_size(file)
        yield report_record(header, file.name, file.path.stem)
        return
    if (modality := text_of(header, "Modality").upper()) not in RADIOGRAPHS:
        raise Refusal(f"the DICOM file is of modality {modality[:16]}, not a radiograph")
    record = exam_record(header, file.name, file.path.stem)
    record.images.append(ImageRecord(*file, *view_of(header)))
    yield record


def holds_report(file: File) -> bool:
    with contextlib.suppress(Refusal):
        return is_structured_report(_header(file.path))
    return False


def exam_record(header: pydicom.Dataset, item: str, fallback_id: str) -> ExamRecord:
    def text(keyword: str) -> str:
        return text_of(header, keyword)

    uid = cells.read_uid(text("StudyInstanceUID"))
    accession = "" if PLACEHOLDER.fullmatch(text("AccessionNumber")) else text("AccessionNumber")
    date = cells.compact_date(text("StudyDate"))
    age = cells.age_on(date, cells.compact_date(text("PatientBirthDate")))
    with contextlib.suppress(ValueError):
        age = cells.read_age(text("PatientAge")) or age
    return ExamRecord(
        item,
        accession or uid or fallback_id,
        text("PatientID"),
        age=age,
        sex=cells.SEXES.get(text("PatientSex").lower(), ""),
        date=date,
        study_uid=uid,
        attributes=attributes_in(header),
        **_identity(header),
    )


def report_record(document: pydicom.Dataset, item: str, fallback_id: str) -> ExamRecord:
    report = read_structured_report(document)
    record = exam_record(document, item, fallback_id)
    record.report, record.status, record.issued = report.text, report.status, report.issued
    record.names += report.names
    record.attributes = {}  # They would describe the reporting system, and not the X-ray device.
    return record


def identity_in(path: Path) -> dict[str, list[str]]:
    """The `names` and `identifiers` of a file's header, if it has one, for masking a report."""
    with contextlib.suppress(OSError, Refusal), path.open("rb") as file:
        if is_dicom(file.read(132)):
            return _identity(_header(path))
    return {"names": [], "identifiers": []}


def _identity(header: pydicom.Dataset) -> dict[str, Any]:
    return {
        field: [text for keyword in keywords if (text := text_of(header, keyword))]
        for field, keywords in IDENTITY.items()
    }


def image_facts(content: bytes) -> ImageFacts:
    return header_facts(_header(io.BytesIO(content))) if is_dicom(content) else ImageFacts()


def header_facts(header: pydicom.Dataset) -> ImageFacts:
    region, not_chest = region_of(header)
    if (modality := text_of(header, "Modality").upper()) not in RADIOGRAPHS:
        not_chest = f"not a chest radiograph: its modality is {modality[:16]}"
    return ImageFacts(
        view=View() if region is Region.DOUBTFUL else _stated_view(header),
        rendition=rendition_of(header),
        not_chest=not_chest,
        has_burned_in_text=text_of(header, "BurnedInAnnotation").upper() == "YES",
    )


def view_of(header: pydicom.Dataset) -> View:
    # Real chest images carry wrong body parts too, so a person decides.
    if region_of(header).region in (Region.ELSEWHERE, Region.DOUBTFUL):
        return View()
    return _stated_view(header)


def _stated_view(header: pydicom.Dataset) -> View:
    code = next(iter(items_of(header, "ViewCodeSequence")), pydicom.Dataset())
    views = (
        view_in(text_of(header, "ViewPosition")),
        view_in(VIEW_CODES.get(text_of(code, "CodeValue")) or text_of(code, "CodeMeaning")),
        view_in(text_of(header, "SeriesDescription")),
        view_in(text_of(header, "AcquisitionDeviceProcessingDescription")),
    )
    return next((view for view in views if view.view != UNKNOWN), View())


def without_identity(content: bytes) -> bytes:
    return stripped(pydicom.dcmread(io.BytesIO(content), force=True))


def stripped(whole: pydicom.Dataset) -> bytes:
    """A file with the same pixels, still compressed, and only the fields that show them."""
    kept = pydicom.Dataset()
    for keyword in KEPT_IN_COPIES.split():
        if (element := element_of(whole, keyword)) is not None:
            kept.add(element)
    kept.preamble, kept.file_meta = bytes(128), FileMetaDataset()
    kept.file_meta.FileMetaInformationGroupLength = 0
    kept.file_meta.TransferSyntaxUID = whole.file_meta.get(
        "TransferSyntaxUID", pydicom.uid.ImplicitVRLittleEndian
    )
    copy = io.BytesIO()
    pydicom.dcmwrite(copy, kept)
    return copy.getvalue()


def _header(file: Path | io.BytesIO) -> pydicom.Dataset:
    try:
        return pydicom.dcmread(file, force=True, stop_before_pixels=True)
    except Exception as error:  # pydicom raises anything at all on a damaged file.
        raise Refusal(f"the DICOM header is damaged ({type(error).__name__})") from None
