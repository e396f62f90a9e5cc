"""A dataset's findings, and changing them without losing a tag."""

import hashlib

from django.db import transaction
from django.utils.text import slugify

from accounts.audit import audit
from accounts.models import Dataset, User
from common.refusal import Refusal
from common.stale_forms import require_unchanged, version_of
from curation.language.decisions import PRESENT, UNCERTAIN, Decision, Kind, note_finding
from curation.language.own_terms import terms_from
from curation.language.suggester import SUGGESTER_VERSION
from curation.language.terms import parse_terms
from curation.models import Finding, FindingVersion

MAX_FINDINGS = 200
# A label set's CSV has these columns beside the findings'.
RESERVED_NAMES = ("exam_id", "patient_id", "split")
DESCRIBING = ("name", "group", "definition", "abbreviations", "terms")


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

    def merged_into(self, finding: Finding) -> list[Finding]:
        """Those whose tags count as this one's, directly or through others."""
        merged = []
        for other in self.findings:
            if other.merged_into_id == finding.pk:
                merged += [other, *self.merged_into(other)]
        return merged

    def describe(self, decision: Decision | None) -> str:
        if decision is None:
            return ""
        return in_words(self.resolve(decision), self.names)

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
        return {finding.key: terms_of(finding) for finding in self.findings}

    @property
    def lexicon_version(self) -> str:
        terms = sorted(item for item in self.lexicon.items() if item[1])
        return hashlib.blake2b(repr((SUGGESTER_VERSION, terms)).encode(), digest_size=8).hexdigest()


def terms_of(finding: Finding) -> str:
    """One that has none of its own is suggested from what its name and definition say."""
    if finding.terms or finding.is_retired:
        return finding.terms
    return terms_from(finding.name, finding.abbreviations, finding.definition)


def in_words(decision: Decision, names: dict[str, str]) -> str:
    """Its findings, each with a question mark if uncertain, or else its kind."""
    named = [
        f"{names[key]}?" if certainty == UNCERTAIN else names[key]
        for key, certainty in decision.findings.items()
    ]
    return ", ".join(named) or decision.kind


def version_of_finding(finding: Finding) -> str:
    return version_of(_description(finding), finding.merged_into_id, finding.is_retired)


def lock_findings(dataset: Dataset) -> dict[int, Finding]:
    """Call it in a transaction. Changes to one ontology then take turns."""
    return {finding.pk: finding for finding in dataset.findings.select_for_update(no_key=True)}


@transaction.atomic
def save_finding(finding: Finding, by: User | None, seen: str = "") -> None:
    """Add a finding, or store its new name, definition or terms. A merge stays as it is."""
    others = lock_findings(finding.dataset)
    stored = others.pop(finding.pk, None)
    finding.terms = finding.terms.replace("\r\n", "\n").strip()
    if stored:
        if _description(stored) == _description(finding):
            return
        require_unchanged(seen, version_of_finding(stored), "This finding")
    taken = {*RESERVED_NAMES, *(other.name.casefold() for other in others.values())}
    if finding.name.casefold() in taken:
        raise Refusal(f"The name {finding.name!r} is taken.")
    if len(others) >= MAX_FINDINGS:
        raise Refusal(f"A list holds at most {MAX_FINDINGS} findings.")
    parse_terms(finding.terms)
    if stored:
        keep_version(stored, by)
        finding.save(update_fields=DESCRIBING)
    else:
        finding.key = slugify(finding.key or finding.name)[:80] or "finding"
        while finding.key.isdigit() or any(other.key == finding.key for other in others.values()):
            finding.key += "-2"
        finding.save()
    audit(by, finding.dataset, "finding saved", key=finding.key, name=finding.name)


@transaction.atomic
def merge_or_retire(
    finding: Finding,
    by: User | None,
    *,
    into: Finding | None = None,
    retired: bool = False,
    seen: str = "",
) -> None:
    """Merge the finding into another, retire it, or with neither bring it back."""
    locked = lock_findings(finding.dataset)
    stored = locked.pop(finding.pk)
    if stored.merged_into != into or stored.is_retired != retired:
        require_unchanged(seen, version_of_finding(stored), "This finding")
        others = [other for other in locked.values() if other.is_live]
        if into is not None and into not in others:
            raise Refusal("A finding can be merged only into another that is in use.")
        if retired and not others:
            raise Refusal("The list needs at least one finding.")
        set_use(stored, by, into, retired)
    finding.merged_into = into
    finding.is_retired = retired


def set_use(finding: Finding, by: User | None, into: Finding | None, retired: bool) -> None:
    """The caller has locked the findings, and checks that the ontology stays sound."""
    keep_version(finding, by)
    finding.merged_into = into
    finding.is_retired = retired
    finding.save(update_fields=["merged_into", "is_retired"])
    if into:
        audit(by, finding.dataset, "finding merged", key=finding.key, into=into.key)
    elif retired:
        audit(by, finding.dataset, "finding retired", key=finding.key, into=None)
    else:
        audit(by, finding.dataset, "finding restored", key=finding.key, into=None)


def keep_version(finding: Finding, replaced_by: User | None) -> None:
    FindingVersion.objects.create(
        finding=finding,
        merged_into_id=finding.merged_into_id,
        is_retired=finding.is_retired,
        replaced_by=replaced_by,
        **_description(finding),
    )


def _description(finding: Finding) -> dict[str, str]:
    return {field: getattr(finding, field) for field in DESCRIBING}
