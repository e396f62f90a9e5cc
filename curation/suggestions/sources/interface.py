"""What every source of suggestions gives for a sentence, and which of several leads."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from curation.language.decisions import Decision, Kind

LEXICON, LANGUAGE_MODEL, CLASSIFIER = "lexicon", "language-model", "classifier"
SOURCE_TITLES = {
    LEXICON: "Lexicon",
    LANGUAGE_MODEL: "Language model",
    CLASSIFIER: "Classifier",
}

Span = tuple[int, int]  # of characters


@dataclass(frozen=True)
class Suggestion:
    source: str
    decision: Decision | None = None  # None where the source abstains
    evidence: list[Span] = field(default_factory=list)
    sureness: float = 0.0  # from 0 to 1; it orders the least-sure-first queue

    @property
    def is_blank(self) -> bool:
        return self.decision is None and not self.sureness

    def as_json(self) -> dict[str, Any]:
        kind, findings = self.decision or ("", {})
        return {
            "source": self.source,
            "kind": str(kind),
            "findings": findings,
            "evidence": [list(span) for span in self.evidence],
            "sureness": self.sureness,
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Suggestion":
        decision = Decision(stored["kind"], stored["findings"]) if stored["kind"] else None
        evidence = [(start, end) for start, end in stored["evidence"]]
        return cls(stored["source"], decision, evidence, stored["sureness"])


class Tagged(NamedTuple):
    """A sentence that people have decided, for a source to learn from."""

    text: str
    decision: Decision


class FindingInWords(NamedTuple):
    key: str
    name: str
    definition: str


class Choice(NamedTuple):
    leading: Suggestion | None
    others: list[Suggestion]
    disagree: bool


def choose(
    suggestions: Iterable[Suggestion],
    order: Sequence[str],
    resolve: Callable[[Decision], Decision],
) -> Choice:
    """The first source in `order` that does not abstain leads. One that is left out is off.

    `resolve` puts a decision in today's findings, so that a merge makes no disagreement.
    """
    by_source = {each.source: each for each in suggestions if not each.is_blank}
    switched_on = [by_source[source] for source in order if source in by_source]
    speaking = [each for each in switched_on if each.decision]
    # An abstention still tells the queue how much a tag would teach.
    leading = next(iter(speaking or switched_on), None)
    others = [by_source[source] for source in sorted(by_source) if by_source[source] is not leading]
    meanings = {_meaning(resolve(each.decision)) for each in speaking if each.decision}
    return Choice(leading, others, len(meanings) > 1)


def _meaning(decision: Decision) -> tuple[bool, frozenset[tuple[str, str]]]:
    """Negative and neutral give the same labels, so choosing between them is no disagreement."""
    return decision.kind == Kind.AMBIGUOUS, frozenset(decision.findings.items())
