"""What holds for records of every format: checks, one kind of line end, and masking."""

import functools
import re
from collections.abc import Sequence

from corpus.formats.limits import MAX_ID_CHARACTERS, MAX_IDENTIFIERS, MAX_REPORT_CHARACTERS
from corpus.formats.records import ExamRecord, Records, Rejected, Source
from corpus.report_text.masking import mask_report

UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\xa0\ud800-\udfff]")


def checked_records(sources: Sequence[Source]) -> Records:
    """Of two reports for one exam the first counts, unless the second says that it amends."""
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
            words = hash(" ".join(text.split()))
            if reports.setdefault(hash(record.exam_id), words) == words or record.amends:
                names, ids = from_headers().get(record.exam_id, ((), ()))
                identifiers = [record.exam_id, record.patient_id, *record.identifiers, *ids]
                record.report = mask_report(text, [*record.names, *names], identifiers)
                yield record
            else:
                yield Rejected(
                    record.item, "an earlier row has the same exam id and another report"
                )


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
    if not (record.exam_id + record.patient_id).isprintable():
        return "an id holds a line break or another control character"
    if len(record.report) > MAX_REPORT_CHARACTERS:
        return f"the report is over {MAX_REPORT_CHARACTERS:,} characters, the limit"
    if len({*record.names, *record.identifiers}) > MAX_IDENTIFIERS:
        return f"the record has over {MAX_IDENTIFIERS} names and ids, the limit"
    return ""
