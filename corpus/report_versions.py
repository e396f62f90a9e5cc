"""Which text of an exam's report is the current one."""

import datetime
import re
from dataclasses import dataclass

from corpus.report_text.sentences import Span, split_report

ADDENDUM = re.compile(r"[\W_]*addendum\b", re.IGNORECASE)
FULL_REPORT = re.compile(r"\b(?:findings|impression)\s*:", re.IGNORECASE)


@dataclass
class Version:
    pk: int  # 0 until it is stored
    text: str
    issued: datetime.datetime | None
    is_current: bool
    spans: list[Span] | None = None


def add_version(versions: list[Version], new: Version) -> None:
    """Put `new` among an exam's versions, unless it has come before."""
    current = next((version for version in versions if version.is_current), None)
    if current is None:
        versions.append(new)
        return
    words = _words(new.text)
    dated = new.issued is not None and current.issued is not None
    is_later = bool(new.issued and current.issued and new.issued > current.issued)
    # An addendum that comes alone adds to the report, and must not wipe out its findings.
    if ADDENDUM.match(new.text) and not FULL_REPORT.search(new.text):
        if any(words in _words(version.text) for version in versions):
            return
        new.text = f"{current.text}\n\n{new.text}"
        new.spans = split_report(new.text)
    elif words == _words(current.text):
        current.issued = new.issued if is_later else current.issued
        return
    elif not is_later and any(words == _words(version.text) for version in versions):
        return
    elif ADDENDUM.match(current.text) and not FULL_REPORT.search(current.text):
        versions.append(Version(0, new.text, new.issued, False, new.spans))
        new.text, new.issued = f"{new.text}\n\n{current.text}", current.issued
        new.spans = split_report(new.text)
    elif dated and not is_later and new.issued != current.issued:
        new.is_current = False
    current.is_current = not new.is_current
    versions.append(new)


def _words(text: str) -> str:
    return " ".join(text.split())
