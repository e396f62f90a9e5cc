"""DICOM structured reports, built from their content items. All their sentences are model-written."""

import io

from pydicom import uid
from pydicom.dataset import Dataset, FileMetaDataset

CODES = {
    "History": "121060",
    "Previous Findings": "121068",
    "Findings": "121070",
    "Finding": "121071",
    "Impressions": "121072",
    "Impression": "121073",
    "Befund": "59776-5",
    "Anamnese": "11329-0",
    "Addendum": "121078",
    "Key Images": "121180",
    "Observer Type": "121005",
    "Person": "121006",
    "Device": "121007",
    "X-Ray Radiation Dose Report": "113701",
    "Imaging Measurement Report": "126000",
}


def dataset(**attributes):
    made = Dataset()
    made.update(attributes)
    return made


def code(meaning):
    value = CODES.get(meaning, meaning[:16])
    return [dataset(CodeValue=value, CodingSchemeDesignator="DCM", CodeMeaning=meaning)]


def item(kind, name, *children, relationship="CONTAINS", **attributes):
    return dataset(
        RelationshipType=relationship,
        ValueType=kind,
        ConceptNameCodeSequence=code(name),
        ContentSequence=list(children),
        **attributes,
    )


def container(name, *children, continuity="SEPARATE"):
    return item("CONTAINER", name, *children, ContinuityOfContent=continuity)


def text(name, words, **options):
    return item("TEXT", name, TextValue=words, **options)


def coded(name, meaning, *children, **options):
    return item("CODE", name, *children, ConceptCodeSequence=code(meaning), **options)


def structured_report(*items, title="Diagnostic Imaging Report", **attributes):
    document = container(title, *items)
    del document.RelationshipType
    usual = {
        "SpecificCharacterSet": "ISO_IR 192",
        "SOPClassUID": uid.BasicTextSRStorage,
        "SOPInstanceUID": "2.25.1",
        "Modality": "SR",
        "AccessionNumber": "A1",
        "PatientName": "Secret^Name",
        "CompletionFlag": "COMPLETE",
        "VerificationFlag": "VERIFIED",
    }
    document.update(usual | attributes)
    document.file_meta = FileMetaDataset()
    document.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    content = io.BytesIO()
    document.save_as(content, enforce_file_format=True)
    return content.getvalue()


def findings(words, **attributes):
    return structured_report(container("Findings", text("Finding", words)), **attributes)
