"""A report's status, from the codes and words that HL7 senders and tables use for it."""

import functools
import re

from corpus.formats.cells import BLANKS
from corpus.formats.records import ReportStatus

# HL7's tables 0123 (OBR-25), 0085 (OBX-11) and 0038 (ORC-5). Radiology systems send A for an
# addendum, whatever the tables say of it.
CODES = {
    ReportStatus.PENDING: "i n o s y z ip sc hd",
    ReportStatus.PRELIMINARY: "p r m",
    ReportStatus.FINAL: "f u v cm",
    ReportStatus.CORRECTED: "c",
    ReportStatus.ADDENDUM: "a b",
    ReportStatus.WITHDRAWN: "d w x ca dc",
}
WORDS = {
    ReportStatus.PENDING: (
        "pending awaiting ordered scheduled registered arrived started progress process incomplete "
        "unread unreported hold"
    ),
    ReportStatus.PRELIMINARY: (
        "preliminary prelim pre provisional interim draft partial dictated transcribed wet "
        "unsigned unverified unapproved unauthorised unauthorized unvalidated superseded"
    ),
    ReportStatus.FINAL: (
        "final fin finalised finalized signed verified approved authorised authorized "
        "authenticated validated released reported resulted complete completed"
    ),
    ReportStatus.CORRECTED: (
        "corrected correction amended amendment revised modified edited updated"
    ),
    ReportStatus.ADDENDUM: "addendum addenda addended addendumed appended supplementary",
    ReportStatus.WITHDRAWN: (
        "withdrawn cancelled canceled cancel deleted void voided retracted revoked discontinued "
        "aborted error wrong"
    ),
}
BY_CODE = {code: status for status, codes in CODES.items() for code in codes.split()}
BY_WORD = {word: status for status, words in WORDS.items() for word in words.split()}
FILLERS = {"report", "result", "results", "exam", "read", "entered", "in", "on", "off", "with"}
FILLERS |= {"electronically", "patient", "and"}
NOT_YET_FINAL = re.compile(
    r"\b(?:not|non|pending|awaiting)(?: yet)? ?(?:final|sign|verif|approv|authori|valid|review)"
)
NOT_YET_WRITTEN = re.compile(r"\bnot(?: yet)? (?:reported|read|dictated|started)\b")


@functools.lru_cache(1000)
def read_status(cell: str) -> ReportStatus:
    """Raises ValueError for a status that is unknown, or that says two things."""
    if cell.lower() in BLANKS:
        return ReportStatus.UNSTATED
    words = re.findall(r"[^\W\d_]+", cell[:100].lower())
    phrase = " ".join(words)
    if phrase in BY_CODE:
        return BY_CODE[phrase]
    if NOT_YET_FINAL.search(phrase):
        return ReportStatus.PRELIMINARY
    if NOT_YET_WRITTEN.search(phrase):
        return ReportStatus.PENDING
    # A code beside its word, as in "F - Final", adds nothing.
    meanings = {BY_WORD.get(word) for word in words if word not in FILLERS and len(word) > 1}
    if len(meanings) > 1:
        meanings.discard(ReportStatus.FINAL)  # as in "Final, corrected"
    if len(meanings) == 1 and (status := meanings.pop()):
        return status
    raise ValueError(
        f"the status {cell[:40]!r} is not one of final, preliminary, corrected, addendum, "
        "withdrawn or pending"
    )
