"""A radiologist's report as a DICOM structured report (PS3.3 C.17; TID 2000 of PS3.16)."""

import contextlib
import datetime
from collections.abc import Iterator
from dataclasses import dataclass

import pydicom
from pydicom import uid
from pydicom.dataelem import RawDataElement
from pydicom.valuerep import DT

from common.refusal import Refusal
from corpus.formats.dicom_values import items_of, text_of
from corpus.formats.records import ReportStatus
from corpus.report_text.markup import plain_text
from corpus.report_text.sections import HEADER_AT_END, LABELLED_SECTIONS, Section

REPORT_CLASSES = (
    uid.BasicTextSRStorage,
    uid.EnhancedSRStorage,
    uid.ComprehensiveSRStorage,
    uid.Comprehensive3DSRStorage,
)
# Codes of DCM and LOINC, which stay the same in every language.
OTHER_DOCUMENTS = {
    "113701": "a dose report",
    "112000": "a program's findings",
    "126000": "a list of measurements",
}
OBSERVER_TYPE, PERSON, DEVICE = "121005", "121006", "121007"
ADDENDUM, LEFT_OUT = "ADDENDUM", "left out"
SECTION_CODES = {
    Section.INDICATION.name: "121060 11329-0 121109 18785-6 121062 55115-0 55752-0 55108-5",
    Section.TECHNIQUE.name: "121064 121065 55111-9",
    Section.COMPARISON.name: "121066 55114-3 121068 121069 18834-2",
    Section.FINDINGS.name: "121070 121071 59776-5 18782-3",
    Section.IMPRESSION.name: "121072 121073 19005-8 121076 121077 55110-1 121111 55112-7",
    Section.RECOMMENDATION.name: "121074 121075 18783-1 55109-3 73568-8",
    ADDENDUM: "121078 55107-7",
    LEFT_OUT: "121180 55113-5 113923 73569-6",  # key images, and the dose
}
HEADING_OF_CODE = {code: name for name, codes in SECTION_CODES.items() for code in codes.split()}
WITHOUT_LABELS = {LEFT_OUT, *(each.name for each in Section if each not in LABELLED_SECTIONS)}
# Names of items that say nothing, unlike "Pneumothorax" with the text "None".
EMPTY_NAMES = {"text", "report text", "section text", "free text", "comment", "description"}
QUALIFYING = ("HAS CONCEPT MOD", "HAS PROPERTIES")
MAX_DEPTH = 32


@dataclass(frozen=True)
class StructuredReport:
    text: str
    status: ReportStatus
    issued: datetime.datetime | None
    names: list[str]  # of the people in it, for masking


def is_structured_report(header: pydicom.Dataset) -> bool:
    return text_of(header, "Modality").upper() == "SR" or (
        text_of(header, "SOPClassUID") in REPORT_CLASSES
    )


def read_structured_report(document: pydicom.Dataset) -> StructuredReport:
    if _is_cut_short(document):
        raise Refusal("the DICOM structured report is cut short")
    if other := _other_document(document):
        raise Refusal(f"the DICOM structured report is {other}, not a radiologist's report")
    names = list(_names(document))  # This also refuses a tree that is too deep.
    text, current = "", ""
    for heading, words in _passages(document, ""):
        if heading == LEFT_OUT:
            continue
        # Without a heading of its own, it would fall under the one before.
        heading = heading or (Section.FINDINGS.name if current else "")
        text += f"\n\n{words}" if heading == current else f"\n\n{heading}: {words}"
        current = heading
    if not text:
        raise Refusal("the DICOM structured report holds no text")
    return StructuredReport(text.strip(), _status(document), _issued(document), names)


def _is_cut_short(document: pydicom.Dataset) -> bool:
    """pydicom reads what there is, and half a sentence can say the opposite of the whole."""
    unparsed = document.get_item("ContentSequence")
    return isinstance(unparsed, RawDataElement) and len(unparsed.value or b"") < unparsed.length


def _other_document(document: pydicom.Dataset) -> str:
    """What a device writes must not become the labels that a model is tested against."""
    if other := OTHER_DOCUMENTS.get(_name(document)[0]):
        return other
    if text_of(document, "SOPClassUID") not in REPORT_CLASSES:
        return "a device's record"
    observers = {
        _code(item, "ConceptCodeSequence")[0]
        for item in items_of(document, "ContentSequence")
        if _name(item)[0] == OBSERVER_TYPE
    }
    is_unattended = DEVICE in observers and PERSON not in observers
    if is_unattended and text_of(document, "VerificationFlag") != "VERIFIED":
        return "a program's findings"
    return ""


def _passages(parent: pydicom.Dataset, outer: str) -> Iterator[tuple[str, str]]:
    """Each with its section's heading, or with none."""
    runs_on = text_of(parent, "ContinuityOfContent") == "CONTINUOUS"
    run: list[str] = []
    for item in _children(parent, "CONTAINS"):
        own = _heading(item)
        # A "Finding" among the previous findings is none of this exam's.
        heading = outer if outer in (*WITHOUT_LABELS, ADDENDUM) else own or outer
        value = _value(item)
        if runs_on and value and heading == outer:
            run.append(value)
            continue
        if run:
            yield outer, " ".join(run)
            run = []
        name = "" if own or _name(item)[1].casefold() in EMPTY_NAMES else _name(item)[1]
        if value:
            yield heading, f"{name}: {value}" if name else value
        inner = list(_passages(item, heading))
        # A container named "Pneumothorax" may hold nothing but "None".
        if name and not value and len(inner) == 1 and len(inner[0][1].split()) <= 2:
            inner = [(inner[0][0], f"{name}: {inner[0][1]}")]
        yield from inner
    if run:
        yield outer, " ".join(run)


def _heading(item: pydicom.Dataset) -> str:
    code, meaning = _name(item)
    if code in HEADING_OF_CODE:
        return HEADING_OF_CODE[code]
    if meaning.upper() == ADDENDUM:
        return ADDENDUM
    named = HEADER_AT_END.fullmatch(meaning)
    if named is None or named.lastgroup is None:
        return ""
    return Section.FINDINGS.name if named.lastgroup == Section.BODY.name else named.lastgroup


def _value(item: pydicom.Dataset) -> str:
    kind = text_of(item, "ValueType")
    if kind == "TEXT":
        return plain_text(text_of(item, "TextValue")).strip()
    if kind == "NUM" and (measured := items_of(item, "MeasuredValueSequence")):
        unit = _code(measured[0], "MeasurementUnitsCodeSequence")[0]
        return f"{text_of(measured[0], 'NumericValue')} {'' if unit == '1' else unit}".strip()
    if kind == "CODE" and (meaning := _code(item, "ConceptCodeSequence")[1]):
        # Such as its side, or that it is absent.
        qualifiers = [
            _code(each, "ConceptCodeSequence")[1] for each in _children(item, *QUALIFYING)
        ]
        qualified = ", ".join(filter(None, qualifiers))
        return f"{meaning}: {qualified}" if qualified else meaning
    return ""


def _names(item: pydicom.Dataset, depth: int = 0) -> Iterator[str]:
    if depth > MAX_DEPTH:
        raise Refusal(f"the DICOM structured report is over {MAX_DEPTH} levels deep, the limit")
    for keyword in ("PersonName", "VerifyingObserverName"):
        if name := text_of(item, keyword):
            yield name
    for keyword in ("ContentSequence", "VerifyingObserverSequence", "AuthorObserverSequence"):
        for child in items_of(item, keyword):
            yield from _names(child, depth + 1)


def _status(document: pydicom.Dataset) -> ReportStatus:
    stated = text_of(document, "PreliminaryFlag")
    is_unsigned = text_of(document, "VerificationFlag") == "UNVERIFIED" and stated != "FINAL"
    if stated == "PRELIMINARY" or is_unsigned or text_of(document, "CompletionFlag") == "PARTIAL":
        return ReportStatus.PRELIMINARY
    if items_of(document, "PredecessorDocumentsSequence"):
        return ReportStatus.CORRECTED
    return ReportStatus.FINAL


def _issued(document: pydicom.Dataset) -> datetime.datetime | None:
    """Taken as UTC: it only orders one sender's versions."""
    with contextlib.suppress(ValueError):
        if date := text_of(document, "ContentDate"):
            moment = DT(date + text_of(document, "ContentTime").replace(":", ""))
            return datetime.datetime.combine(moment.date(), moment.time(), datetime.UTC)
    return None


def _children(item: pydicom.Dataset, *relationships: str) -> list[pydicom.Dataset]:
    children = items_of(item, "ContentSequence")
    return [each for each in children if text_of(each, "RelationshipType") in relationships]


def _name(item: pydicom.Dataset) -> tuple[str, str]:
    return _code(item, "ConceptNameCodeSequence")


def _code(item: pydicom.Dataset, keyword: str) -> tuple[str, str]:
    """Its value and its meaning."""
    code = next(iter(items_of(item, keyword)), pydicom.Dataset())
    return text_of(code, "CodeValue"), text_of(code, "CodeMeaning")
