"""A report's life: from all that has been sent about it, in any order, to its current text."""

import datetime
import functools
from collections.abc import Sequence
from typing import NamedTuple

from corpus.formats.records import ReportStatus
from corpus.report_text.sections import opens_as_addendum
from corpus.report_text.sentences import LABELLED_SECTIONS, split_report

MAX_VERSIONS = 50
EARLIEST = datetime.datetime.min.replace(tzinfo=datetime.UTC)


class Version(NamedTuple):
    """What one row or message says of a report. A pending or withdrawn one has no text."""

    text: str = ""
    status: str = ReportStatus.UNSTATED
    issued: datetime.datetime | None = None

    @property
    def says_nothing(self) -> bool:
        return not self.text and not self.status


class History(NamedTuple):
    current: Version
    # Every whole text that the report has had, with the place of the version that brought it.
    # Label sets point to these, so they are all stored.
    texts: dict[str, tuple[int, Version]]


def history_of(sent: Sequence[Version]) -> History:
    """`sent` is in the order of arrival."""
    current, texts = Version(), dict[str, tuple[int, Version]]()
    arrived: list[Version] = []
    for place, version in enumerate(_spelled_alike(sent)):
        if version.says_nothing or version in arrived:
            continue
        arrived.append(version)
        if version.text and version.status != ReportStatus.ADDENDUM:
            texts.setdefault(version.text, (place, version))
        current = _current(arrived)
        if current.text:
            first_place, _ = texts.get(current.text, (place, current))
            texts[current.text] = (first_place, current)
    return History(current, texts)


def _spelled_alike(sent: Sequence[Version]) -> list[Version]:
    """Texts that differ only in white space are one text, spelled as it first came."""
    first: dict[str, str] = {}
    return [v._replace(text=first.setdefault(" ".join(v.text.split()), v.text)) for v in sent]


def _current(arrived: list[Version]) -> Version:
    report: Version | None = None
    withdrawal: Version | None = None
    addenda: list[Version] = []
    earlier: list[Version] = []
    for version in _in_order_of_issue(arrived):
        if version.status == ReportStatus.WITHDRAWN:
            report, withdrawal, addenda = None, version, []
        elif not version.text:
            if report and version.status == ReportStatus.FINAL and _is_preliminary(report):
                report = version._replace(text=report.text)
        elif withdrawal and not report and _falls_under(withdrawal, version, earlier):
            pass
        elif version.status == ReportStatus.ADDENDUM:
            addenda.append(version)
        elif report is None or _replaces(version, report, earlier):
            report = version
        earlier.append(version)

    if report:
        return _with_addenda(report, addenda)
    if withdrawal:
        return withdrawal
    if addenda:
        return _with_addenda(addenda[0], addenda[1:])
    return Version(status=ReportStatus.PENDING)


def _in_order_of_issue(arrived: list[Version]) -> list[Version]:
    """A version without a time comes after all that arrived before it."""
    latest, moments = EARLIEST, {}
    for version in arrived:
        moments[version] = version.issued or latest
        latest = max(latest, moments[version])
    return sorted(arrived, key=moments.__getitem__)


def _falls_under(withdrawal: Version, version: Version, earlier: list[Version]) -> bool:
    """Whether a version that follows a withdrawal is a late copy of what was withdrawn."""
    if _is_later(version, withdrawal):
        return False
    if version.status in (ReportStatus.PRELIMINARY, ReportStatus.ADDENDUM):
        return True
    withdrawn = {each.text for each in earlier if each.text}
    is_simultaneous = version.issued is not None and version.issued == withdrawal.issued
    return version.text in withdrawn or (is_simultaneous and not withdrawn)


def _replaces(new: Version, report: Version, earlier: list[Version]) -> bool:
    if new.text == report.text and not new.status:
        return False
    if _is_preliminary(report):
        return True
    if _is_preliminary(new):
        return False
    if new.status == ReportStatus.CORRECTED or new.text == report.text or _is_later(new, report):
        return True
    if new.status == ReportStatus.FINAL:
        if report.status == ReportStatus.CORRECTED:
            return False
        earlier = [each for each in earlier if not _is_preliminary(each)]
    # A text that was replaced before comes from an older export.
    return all(each.text != new.text for each in earlier)


def _is_later(one: Version, other: Version) -> bool:
    return one.issued is not None and other.issued is not None and one.issued > other.issued


def _is_preliminary(version: Version) -> bool:
    return version.status == ReportStatus.PRELIMINARY


def _with_addenda(report: Version, addenda: list[Version]) -> Version:
    """Some senders repeat the report or earlier addenda in an addendum. Nothing stands twice."""
    parts = [report]
    for addendum in addenda:
        said = _sentences(addendum.text)
        if not said <= frozenset().union(*(_sentences(part.text) for part in parts)):
            parts = [part for part in parts if not _sentences(part.text) <= said]
            parts.append(addendum)
    if parts == [report]:
        return report
    text = parts[0].text
    for part in parts[1:]:
        # Without a heading it would fall under the last section, which may give no labels.
        heading = "" if opens_as_addendum(part.text) else "ADDENDUM: "
        text += f"\n\n{heading}{part.text}"
    issued = max((part.issued for part in parts if part.issued), default=None)
    return Version(text, ReportStatus.ADDENDUM, issued)


@functools.lru_cache(2 * MAX_VERSIONS)
def _sentences(text: str) -> frozenset[tuple[bool, str]]:
    """Each with whether its section gives labels."""
    spans = split_report(text)
    return frozenset((section in LABELLED_SECTIONS, words) for section, _, _, words in spans)
