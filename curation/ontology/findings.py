"""A dataset's findings, and changing them without losing a tag."""

import hashlib

from django.db import transaction
from django.utils.text import slugify

from accounts.audit import audit
from accounts.models import Dataset, User
from common.refusal import Refusal
from curation.language.decisions import PRESENT, UNCERTAIN, Decision, Kind, note_finding
from curation.language.suggester import SUGGESTER_VERSION
from curation.language.terms import parse_terms
from curation.models import Finding

MAX_FINDINGS = 200
# A label set's CSV has these columns beside the findings'.
RESERVED_NAMES = ("exam_id", "patient_id", "split")


class Ontology:
    """A snapshot. Tags, rules and suggestions keep their keys, and are resolved through it."""

    def __init__(self, dataset: Dataset) -> None:
        self.findings = list(dataset.findings.all())
        self.live = [finding for finding in self.findings if finding.is_live]
        self.names = {finding.key: finding.name for finding in self.findings}
        by_id = {finding.pk: finding for finding in self.findings}
        self.successors: dict[str, str] = {}
        for finding in self.findings:
            successor = finding
            while successor.merged_into_id:
                successor = by_id[successor.merged_into_id]
            if not successor.is_retired:
                self.successors[finding.key] = successor.key

    def resolve(self, decision: Decision) -> Decision:
        """In today's findings. A sentence whose findings are all retired is neutral."""
        if not decision.findings:
            return decision
        findings: dict[str, str] = {}
        for key, certainty in decision.findings.items():
            if key in self.successors:
                note_finding(findings, self.successors[key], certainty)
        return Decision(Kind.POSITIVE if findings else Kind.NEUTRAL, findings)

    def keys_behind(self, key: str) -> list[str]:
        """The key, and those merged into it."""
        return [old for old, successor in self.successors.items() if successor == key] or [key]

    def describe(self, decision: Decision | None) -> str:
        if decision is None:
            return ""
        kind, findings = self.resolve(decision)
        named = (self.names[key] + "?" * (findings[key] == UNCERTAIN) for key in findings)
        return ", ".join(named) or kind

    def check(self, decision: Decision) -> None:
        kind, findings = decision
        if kind not in list(Kind):
            raise Refusal("A tag is positive, negative, neutral or ambiguous.")
        if kind == Kind.POSITIVE and not findings:
            raise Refusal("A positive tag needs at least one finding.")
        if kind != Kind.POSITIVE and findings:
            raise Refusal(f"A {kind} tag cannot have findings.")
        for key, certainty in findings.items():
            if key not in self.names or certainty not in (PRESENT, UNCERTAIN):
                raise Refusal(f"{key!r} is not a finding of this dataset, present or uncertain.")

    @property
    def lexicon(self) -> dict[str, str]:
        return {finding.key: finding.terms for finding in self.findings}

    @property
    def lexicon_version(self) -> str:
        terms = sorted(item for item in self.lexicon.items() if item[1])
        return hashlib.blake2b(repr((SUGGESTER_VERSION, terms)).encode(), digest_size=8).hexdigest()


@transaction.atomic
def save_finding(finding: Finding, by: User | None) -> None:
    """Add a finding, or store its new name, definition or terms."""
    others = list(finding.dataset.findings.exclude(pk=finding.pk))
    taken = {*RESERVED_NAMES, *(other.name.casefold() for other in others)}
    if finding.name.casefold() in taken:
        raise Refusal(f"The name {finding.name!r} is taken.")
    if len(others) >= MAX_FINDINGS:
        raise Refusal(f"An ontology holds at most {MAX_FINDINGS} findings.")
    finding.terms = finding.terms.replace("\r\n", "\n").strip()
    parse_terms(finding.terms)
    if finding.pk is None:
        finding.key = slugify(finding.key or finding.name)[:80] or "finding"
        while finding.key.isdigit() or any(other.key == finding.key for other in others):
            finding.key += "-2"
    finding.save()
    audit(by, finding.dataset, "finding saved", key=finding.key, name=finding.name)


@transaction.atomic
def merge_or_retire(
    finding: Finding, by: User, *, into: Finding | None = None, retired: bool = False
) -> None:
    """Merge the finding into another, retire it, or with neither bring it back."""
    locked = list(finding.dataset.findings.select_for_update(no_key=True))
    others = [other for other in locked if other.is_live and other != finding]
    if into is not None and into not in others:
        raise Refusal("A finding can be merged only into another that is in use.")
    if retired and not others:
        raise Refusal("An ontology needs at least one finding.")
    finding.merged_into, finding.is_retired = into, retired
    finding.save()
    action = "merged" if into else "retired" if retired else "restored"
    audit(by, finding.dataset, f"finding {action}", key=finding.key, into=into and into.key)
