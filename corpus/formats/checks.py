"""What holds for records of every format: checks, one kind of line end, and masking."""

import functools
import re
from collections.abc import Sequence

from corpus.formats.limits import MAX_ID_CHARACTERS, MAX_IDENTIFIERS, MAX_REPORT_CHARACTERS
from corpus.formats.records import ExamRecord, Records, Rejected, ReportStatus, Source
from corpus.report_text.masking import mask_report
from corpus.report_text.sections import is_only_an_addendum

UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\xa0\ud800-\udfff]")
MAY_BE_ADDENDUM = (ReportStatus.UNSTATED, ReportStatus.FINAL, ReportStatus.CORRECTED)
SECOND_REPORT = "an earlier row has the same exam id and another report"


def checked_records(sources: Sequence[Source]) -> Records:
    """Of two reports for one exam the first counts, unless the second has a status."""
    reports: dict[int, int] = {}  # hashes, since there may be millions
    from_headers = functools.cache(lambda: _identities(sources))
    for record in (record for source in sources for record in source.records):
        if isinstance(record, Rejected):
            yield record
        elif problem := _problem(record):
            yield Rejected(record.item, problem)
        elif not record.report:
            yield record
        else:
            text = printable(record.report.replace("\r\n", "\n").replace("\r", "\n")).strip()
            # Many systems have no status for an addendum, and call it final or corrected.
            if record.status in MAY_BE_ADDENDUM and is_only_an_addendum(text):
                record.status = ReportStatus.ADDENDUM
            words = hash(" ".join(text.split()))
            is_first = reports.setdefault(hash(record.exam_id), words) == words
            if is_first or record.status or record.may_repeat:
                names, ids = from_headers().get(record.exam_id, ((), ()))
                identifiers = [record.exam_id, record.patient_id, *record.identifiers, *ids]
                record.report = mask_report(text, [*record.names, *names], identifiers)
                yield record
            else:
                yield Rejected(record.item, SECOND_REPORT)


def _identities(sources: Sequence[Source]) -> dict[str, tuple[list[str], list[str]]]:
    """By exam id and study UID, the names and identifiers in DICOM headers."""
    records = (record for source in sources if source.headers for record in source.headers())
    return {
        key: (record.names, record.identifiers)
        for record in records
        if isinstance(record, ExamRecord)
        for key in (record.exam_id, record.study_uid)
    }


def printable(text: str) -> str:
    return UNPRINTABLE.sub(" ", text)


def _problem(record: ExamRecord) -> str:
    if not record.exam_id:
        return "the exam id is empty"
    if len(record.exam_id) > MAX_ID_CHARACTERS:
        return f"the exam id is over {MAX_ID_CHARACTERS} characters, the limit"
    if len(record.accession) > MAX_ID_CHARACTERS:
        return f"the accession number is over {MAX_ID_CHARACTERS} characters, the limit"
    if not (record.exam_id + record.patient_id + record.accession).isprintable():
        return "an id holds a line break or another control character"
    if len(record.report) > MAX_REPORT_CHARACTERS:
        return f"the report is over {MAX_REPORT_CHARACTERS:,} characters, the limit"
    if len({*record.names, *record.identifiers}) > MAX_IDENTIFIERS:
        return f"the record has over {MAX_IDENTIFIERS} names and ids, the limit"
    return ""
