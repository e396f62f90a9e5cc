"""One report of Open-i in NLM's own XML. Its <MeSH> is the answer key, and is never read."""

from defusedxml import DefusedXmlException, ElementTree

from common.refusal import Refusal
from corpus.formats.records import ExamRecord, File, Records
from corpus.formats.report_files import check_size
from corpus.report_text.sections import report_from_sections


def read_open_i_xml(file: File) -> Records:
    check_size(file)
    try:
        root = ElementTree.parse(file.path).getroot()
    except DefusedXmlException:
        raise Refusal("the XML declares entities, which are never expanded") from None
    except (ElementTree.ParseError, LookupError, ValueError):
        raise Refusal("the file is not well-formed XML") from None
    if (number := root.find("IUXRId")) is None:
        raise Refusal("the XML is not a report of Open-i")
    sections = {
        part.get("Label", "").lower(): (part.text or "").strip()
        for part in root.iter("AbstractText")
    }
    yield ExamRecord(file.name, number.get("id", ""), report=report_from_sections(sections))
