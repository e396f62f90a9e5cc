"""The little that Readroom takes from a DICOM header. docs/data.md lists it."""

import contextlib
import io
import re
from pathlib import Path
from typing import Any

import pydicom
from pydicom.dataset import FileMetaDataset

from common.refusal import Refusal
from corpus.formats import cells
from corpus.formats.records import UNKNOWN, ExamRecord, File, ImageRecord, Records
from corpus.formats.views import View, view_in

RADIOGRAPHS = ("CR", "DX", "RG", "OT", "SC", "")
CHEST = re.compile(r"chest|thora|lung|torax|heart|cxr", re.IGNORECASE)
# What anonymisers write into every file's accession number.
PLACEHOLDER = re.compile(r"0+|x+|anon\D*|removed|unknown|none|null|n/a|\D+ \D+", re.IGNORECASE)
# SNOMED RT and CT codes of DICOM's context group 4010, for files that omit the meaning.
VIEW_CODES = {
    **dict.fromkeys(["R-10214", "R-40888", "272479007"], "PA"),
    **dict.fromkeys(["R-10206", "399348003"], "AP"),
    **dict.fromkeys(["R-10202", "399033003"], "frontal"),
    **dict.fromkeys(
        ["R-102CD", "399067008", "R-10236", "399173006", "R-10232", "399198007"], "lat"
    ),
}
IDENTITY = {
    "names": ("PatientName", "ReferringPhysicianName", "NameOfPhysiciansReadingStudy"),
    "identifiers": ("PatientID", "AccessionNumber"),
}
# What it takes to show the image as its maker meant.
KEPT_IN_COPIES = (
    *("SOPClassUID", "Modality", "Rows", "Columns", "SamplesPerPixel", "PlanarConfiguration"),
    *("PhotometricInterpretation", "BitsAllocated", "BitsStored", "HighBit", "NumberOfFrames"),
    *("PixelRepresentation", "PixelSpacing", "ImagerPixelSpacing", "PixelAspectRatio"),
    *("RescaleSlope", "RescaleIntercept", "ModalityLUTSequence", "WindowCenter", "WindowWidth"),
    *("VOILUTFunction", "VOILUTSequence", "PresentationLUTShape", "PixelData"),
    *("ExtendedOffsetTable", "ExtendedOffsetTableLengths"),
)


def is_dicom(start: bytes) -> bool:
    return start[128:132] == b"DICM" or start[:2] in (b"\x02\x00", b"\x08\x00")


def read_dicom_file(file: File) -> Records:
    header = _header(file.path)

    def text(keyword: str) -> str:
        return _text(header, keyword)

    if (modality := text("Modality").upper()) not in RADIOGRAPHS:
        kind = "a structured report" if modality == "SR" else f"of modality {modality[:16]}"
        raise Refusal(f"the DICOM file is {kind}, not a radiograph")
    uid = cells.read_uid(text("StudyInstanceUID"))
    accession = "" if PLACEHOLDER.fullmatch(text("AccessionNumber")) else text("AccessionNumber")
    date = cells.compact_date(text("StudyDate"))
    age = cells.age_on(date, cells.compact_date(text("PatientBirthDate")))
    with contextlib.suppress(ValueError):
        age = cells.read_age(text("PatientAge")) or age
    yield ExamRecord(
        file.name,
        accession or uid or file.path.stem,
        text("PatientID"),
        images=[ImageRecord(*file, *view_of(header))],
        age=age,
        sex=cells.SEXES.get(text("PatientSex").lower(), ""),
        date=date,
        study_uid=uid,
        **_identity(header),
    )


def identity_in(path: Path) -> dict[str, list[str]]:
    """The `names` and `identifiers` of a file's header, if it has one, for masking a report."""
    with contextlib.suppress(OSError, Refusal), path.open("rb") as file:
        if is_dicom(file.read(132)):
            return _identity(_header(path))
    return {"names": [], "identifiers": []}


def _identity(header: pydicom.Dataset) -> dict[str, Any]:
    return {
        field: [text for keyword in keywords if (text := _text(header, keyword))]
        for field, keywords in IDENTITY.items()
    }


def describe_dicom(content: bytes) -> tuple[View, bool]:
    """Its view, and whether it declares that text is burned into its pixels."""
    header = _header(io.BytesIO(content))
    return view_of(header), _text(header, "BurnedInAnnotation").upper() == "YES"


def view_of(header: pydicom.Dataset) -> View:
    # Real chest images carry wrong body parts too, so a person decides.
    if (part := _text(header, "BodyPartExamined")) and not CHEST.search(part):
        return View()
    code = (header.get("ViewCodeSequence") or [pydicom.Dataset()])[0]
    views = (
        view_in(_text(header, "ViewPosition")),
        view_in(VIEW_CODES.get(_text(code, "CodeValue")) or _text(code, "CodeMeaning")),
        view_in(_text(header, "SeriesDescription")),
        view_in(_text(header, "AcquisitionDeviceProcessingDescription")),
    )
    return next((view for view in views if view.view != UNKNOWN), View())


def without_identity(content: bytes) -> bytes:
    """A file with the same pixels, still compressed, and only the fields that show them."""
    whole, kept = pydicom.dcmread(io.BytesIO(content), force=True), pydicom.Dataset()
    for keyword in KEPT_IN_COPIES:
        if keyword in whole:
            kept.add(whole[keyword])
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
        header = pydicom.dcmread(file, force=True, stop_before_pixels=True)
        header.get("ViewCodeSequence")  # Sequences are parsed on first use.
    except Exception as error:  # pydicom raises anything at all on a damaged file.
        raise Refusal(f"the DICOM header is damaged ({type(error).__name__})") from None
    return header


def _text(header: pydicom.Dataset, keyword: str) -> str:
    try:
        return str(header.get(keyword) or "").replace("\0", "").strip()
    except Exception:  # One bad value must not cost the image.
        return ""
