"""What can be decided about a sentence, by a person, a rule or the suggester."""

import enum
from typing import NamedTuple

PRESENT, UNCERTAIN = "present", "uncertain"


class Kind(enum.StrEnum):
    POSITIVE = "positive"
    NEGATIVE = "negative"
    NEUTRAL = "neutral"
    AMBIGUOUS = "ambiguous"


class Decision(NamedTuple):
    kind: str
    findings: dict[str, str]  # key to PRESENT or UNCERTAIN; empty unless positive


def note_finding(findings: dict[str, str], key: str, certainty: str) -> None:
    """Present beats uncertain."""
    if findings.get(key) != PRESENT:
        findings[key] = certainty
