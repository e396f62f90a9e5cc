"""Adding another ontology's findings to a dataset, and telling where the two differ."""

from dataclasses import dataclass

from django.db import transaction
from pydantic import BaseModel, ConfigDict, Field

from accounts.models import AuditEvent, Dataset, User
from common.refusal import Refusal
from curation.language.terms import parse_terms
from curation.models import Finding
from curation.ontology.findings import DESCRIBING, lock_findings, save_finding, set_use

USE = "use"  # stands for `merged_into` and `is_retired` together, in one of these three forms:
IN_USE, RETIRED, MERGED_INTO = "in use", "retired", "merged into "
FROM_A_TABLE = "From a table"  # the group of findings that only a table of labels names


class Entry(BaseModel):
    """One finding of a file."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    key: str = ""
    name: str = Field(min_length=1, max_length=80)
    group: str = Field(default="", max_length=80)
    definition: str = Field(default="", max_length=500)
    abbreviations: str = Field(default="", max_length=200)
    terms: str = ""
    merged_into: str = ""
    retired: bool = False


class FindingDifference(BaseModel):
    key: str
    name: str
    field: str
    here: str
    in_file: str


@dataclass
class ImportedOntology:
    findings: dict[str, Finding]  # by the keys that the entries have
    added: list[Finding]
    retired: list[Finding]
    differences: list[FindingDifference]  # they still hold here, unless `is_overwritten`
    is_overwritten: bool


def is_fresh(dataset: Dataset) -> bool:
    """No one has tagged in it, decided a rule, or changed the ontology that it began with."""
    if dataset.tags.exists() or dataset.rules.exclude(decided_at=None, decided_by=None).exists():
        return False
    events = AuditEvent.objects.filter(dataset=dataset)
    created = events.filter(action="dataset created").first()
    if created is None:
        return not dataset.findings.exists()
    changed = events.filter(pk__gt=created.pk, action__startswith="finding ")
    keys = {event.details["key"] for event in changed}
    own = dataset.findings.filter(key__in=keys)
    return not own.exclude(group=FROM_A_TABLE, is_retired=True).exists()


@transaction.atomic
def import_entries(
    dataset: Dataset,
    entries: list[Entry],
    by: User | None,
    *,
    retire_others: bool = False,
    overwrite: bool = False,
) -> ImportedOntology:
    """Add the new findings. Those that exist stay, unless the dataset is fresh or `overwrite`."""
    existing = list(lock_findings(dataset).values())
    overwrite = overwrite or is_fresh(dataset)
    pairs = [(entry, _find_or_add(dataset, existing, entry, by)) for entry in entries]
    findings = {entry.key or entry.name: finding for entry, finding in pairs}
    added, differences = [], []
    for entry, finding in pairs:
        into = findings.get(entry.merged_into)
        if entry.merged_into and into in (None, finding):
            raise Refusal(f"{entry.name!r} is merged into itself, or into a key the file lacks.")
        if finding in existing:
            differences += _differences(finding, entry, into)
        else:
            added.append(finding)
            if into:
                finding.merged_into = into
                finding.save(update_fields=["merged_into"])
    retired = []
    if retire_others:
        retired = [old for old in existing if old.is_live and old not in findings.values()]
        for finding in retired:
            set_use(finding, by, None, retired=True)
    if overwrite:
        take_differences(dataset, differences, by)
    _require_sound(dataset)
    return ImportedOntology(findings, added, retired, differences, overwrite)


@transaction.atomic
def preview_entries(
    dataset: Dataset, entries: list[Entry], by: User, *, retire_others: bool
) -> ImportedOntology:
    """What the import would do. It is tried and rolled back, so the two cannot disagree."""
    outcome = import_entries(dataset, entries, by, retire_others=retire_others)
    transaction.set_rollback(True)
    return outcome


@transaction.atomic
def take_differences(
    dataset: Dataset, differences: list[FindingDifference], by: User | None
) -> None:
    """Put the file's values in place. What they replace is kept as a version of the finding."""
    findings = {finding.key: finding for finding in lock_findings(dataset).values()}
    for difference in differences:
        if not is_open(difference, findings[difference.key]):
            raise Refusal(f"{difference.name} has changed meanwhile, so nothing was replaced.")
    for key in dict.fromkeys(difference.key for difference in differences):
        finding = findings[key]
        values = {each.field: each.in_file for each in differences if each.key == key}
        use = values.pop(USE, None)
        for field, value in values.items():
            setattr(finding, field, value)
        save_finding(finding, by)
        if use is not None:
            is_merged = use.startswith(MERGED_INTO)
            into = findings[use.removeprefix(MERGED_INTO)] if is_merged else None
            set_use(finding, by, into, retired=use == RETIRED)
    _require_sound(dataset)


def is_open(difference: FindingDifference, finding: Finding) -> bool:
    """Whether the finding is still as it was when it was compared with the file."""
    if difference.field == USE:
        return difference.here == _use(finding.merged_into, finding.is_retired)
    return difference.here == getattr(finding, difference.field)


def _find_or_add(
    dataset: Dataset, existing: list[Finding], entry: Entry, by: User | None
) -> Finding:
    for finding in existing:
        if finding.key == entry.key:
            return finding
    for finding in existing:
        if finding.name.casefold() == entry.name.casefold():
            return finding
    described = entry.model_dump(include=set(DESCRIBING))
    finding = Finding(dataset=dataset, key=entry.key, is_retired=entry.retired, **described)
    save_finding(finding, by)
    return finding


def _differences(finding: Finding, entry: Entry, into: Finding | None) -> list[FindingDifference]:
    parse_terms(entry.terms)
    pairs = {
        field: (getattr(finding, field), getattr(entry, field).replace("\r\n", "\n"))
        for field in DESCRIBING
        if field in entry.model_fields_set
    }
    pairs[USE] = _use(finding.merged_into, finding.is_retired), _use(into, entry.retired)
    return [
        FindingDifference(
            key=finding.key, name=finding.name, field=field, here=here, in_file=in_file
        )
        for field, (here, in_file) in pairs.items()
        if here != in_file
    ]


def _use(merged_into: Finding | None, is_retired: bool) -> str:
    if merged_into:
        return MERGED_INTO + merged_into.key
    return RETIRED if is_retired else IN_USE


def _require_sound(dataset: Dataset) -> None:
    findings = dataset.findings.in_bulk()
    for finding in findings.values():
        passed = set()
        while finding.merged_into_id:
            if finding.pk in passed:
                raise Refusal(f"{finding.name!r} would be merged into itself, through others.")
            passed.add(finding.pk)
            finding = findings[finding.merged_into_id]
    if not any(finding.is_live for finding in findings.values()):
        raise Refusal("The list needs at least one finding that is not retired.")
