"""What one order says: its report or addendum, and where that stands in its life."""

import itertools
import re
from dataclasses import dataclass, field

from common.refusal import Refusal
from corpus.formats.hl7.observations import (
    ADDENDUM,
    HISTORY,
    Observation,
    observations_in,
    status_in,
)
from corpus.formats.hl7.segments import Segment
from corpus.formats.records import WITHOUT_TEXT, ReportStatus
from corpus.report_text.markup import plain_text
from corpus.report_text.sections import (
    HEADER,
    LABELLED_SECTIONS,
    Section,
    has_findings_or_impression,
    opens_as_addendum,
)

# In ORC-1 and ORC-5: the order was cancelled or discontinued.
CANCELLATIONS = ("CA", "OC", "CR", "DC", "OD", "DR", "CANCELED", "CANCELLED")
BLANK_LINES = re.compile(r"\n\s*\n")


@dataclass
class OrderResult:
    versions: list[tuple[ReportStatus, str]]  # a report, an addendum, or one after the other
    unread: list[str] = field(default_factory=list)


def is_cancelled(order: list[Segment]) -> bool:
    controls = (segment for segment in order if segment.name == "ORC")
    return any(
        each.value(number).upper() in CANCELLATIONS for each in controls for number in (1, 5)
    )


def result_of(order: list[Segment]) -> OrderResult:
    """`order` runs from an ORC or OBR segment to the next order."""
    if is_cancelled(order):
        return OrderResult([(ReportStatus.WITHDRAWN, "")])
    request = next((segment for segment in order if segment.name == "OBR"), None)
    stated = status_in(request, 25) if request else ReportStatus.UNSTATED
    if stated in WITHOUT_TEXT:
        return OrderResult([(stated, "")])

    observations = observations_in(order)
    standing = [each for each in observations if each.status not in WITHOUT_TEXT]
    withdrawn = [each for each in observations if each.status == ReportStatus.WITHDRAWN]
    added = [each for each in standing if _is_addendum(each)]
    own = [each for each in standing if not _is_addendum(each)]
    report, addendum = _with_order_notes(_text_of(own), order), _text_of(added)
    unread = list(dict.fromkeys(each.unread for each in standing if each.unread))
    if not _text_of(standing) and len(standing) < len(observations):
        if withdrawn and all(each.header == ADDENDUM for each in withdrawn):
            raise Refusal("the message withdraws only an addendum; send the corrected report")
        return OrderResult([(ReportStatus.WITHDRAWN if withdrawn else ReportStatus.PENDING, "")])
    if not (report or addendum):
        if any(each.name == "OBX" and each.value(11).upper() == "U" for each in order):
            return OrderResult([(ReportStatus.FINAL, "")])  # The preliminary text is now final.
        raise Refusal(unread[0] if unread else "the message has no report text")

    status = _status_of_report(stated, own, is_changed=bool(withdrawn))
    if not addendum:
        return OrderResult([(status, report)], unread)
    if not opens_as_addendum(addendum):
        addendum = f"{ADDENDUM}:\n{addendum}"
    both = f"{report}\n\n{addendum}".strip()
    if status == ReportStatus.PRELIMINARY and report:
        return OrderResult([(status, both)], unread)
    # Beside an addendum, a title or a signature must not take the place of the report.
    is_corrected = any(each.status == ReportStatus.CORRECTED for each in own)
    if not (report and (is_corrected or has_findings_or_impression(report))):
        return OrderResult([(ReportStatus.ADDENDUM, both)], unread)
    if status == ReportStatus.ADDENDUM:
        status = ReportStatus.CORRECTED if is_corrected else ReportStatus.FINAL
    return OrderResult([(status, report), (ReportStatus.ADDENDUM, addendum)], unread)


def _is_addendum(observation: Observation) -> bool:
    return observation.status == ReportStatus.ADDENDUM or observation.header == ADDENDUM


def _status_of_report(
    stated: ReportStatus, observations: list[Observation], is_changed: bool
) -> ReportStatus:
    """The order's status, unless that only says final and its observations say more."""
    if stated not in (ReportStatus.UNSTATED, ReportStatus.FINAL):
        return stated
    statuses = {each.status for each in observations} - {ReportStatus.UNSTATED}
    if statuses == {ReportStatus.PRELIMINARY}:
        return ReportStatus.PRELIMINARY
    if is_changed or ReportStatus.CORRECTED in statuses:
        return ReportStatus.CORRECTED
    if stated == ReportStatus.UNSTATED and ReportStatus.PRELIMINARY in statuses:
        return ReportStatus.PRELIMINARY
    return ReportStatus.FINAL if statuses else stated


def _text_of(observations: list[Observation]) -> str:
    """With a header wherever the section is named only by the observation's identifier."""
    parts, gives_labels = [], True
    for header, group in itertools.groupby(observations, key=lambda each: each.header):
        # Markup may run over several segments.
        text = plain_text("\n".join(line for each in group for line in each.lines))
        if not text.strip():
            continue
        if not header and not gives_labels:
            header = "REPORT"
        gives_labels = _gives_labels(header)
        if header and not HEADER.match(text.strip()) and not opens_as_addendum(text):
            parts.append(f"\n{header}:")
        # After a blank line, the rest of a history would be taken for findings.
        parts.append(text if gives_labels else BLANK_LINES.sub("\n", text.strip()))
    return BLANK_LINES.sub("\n\n", "\n".join(parts)).strip()


def _gives_labels(header: str) -> bool:
    named = HEADER.fullmatch(header)
    return not named or Section[named.lastgroup or ""] in LABELLED_SECTIONS


def _with_order_notes(report: str, order: list[Segment]) -> str:
    """NTE segments above the first OBX hold the report, or else what the referrer wrote."""
    above = itertools.takewhile(lambda segment: segment.name != "OBX", order)
    notes = [segment for segment in above if segment.name == "NTE"]
    text = plain_text("\n".join(note.text(3) for note in notes)).strip()
    if not text:
        return report
    is_from_referrer = all(note.value(2).upper() == "P" for note in notes)
    if is_from_referrer and not report and not has_findings_or_impression(text):
        return ""
    if (is_from_referrer or has_findings_or_impression(report)) and not HEADER.match(text):
        text = f"{HISTORY}:\n" + BLANK_LINES.sub("\n", text)
    return f"{report}\n\n{text}".strip()
