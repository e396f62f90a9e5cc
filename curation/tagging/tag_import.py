"""Adding a tag file to a dataset. Where they differ, the dataset's version stays until asked."""

import uuid
from pathlib import Path

from django.conf import settings
from django.db import transaction

from accounts.audit import audit
from accounts.models import Dataset, User
from common.refusal import Refusal
from common.stale_forms import require_unchanged, version_of
from common.uploads import discard_uploads, stored_path
from corpus.inventory import begin_change
from corpus.removed import RemovedIds
from corpus.report_text.sentences import normalise
from corpus.sentence_rows import sentence_digest, sentence_ids
from curation.language.decisions import Decision
from curation.models import Finding, Rule, Tag
from curation.ontology import importing
from curation.ontology.findings import Ontology
from curation.refresh_requests import REFRESH, request_refresh
from curation.sentence_states import lock_tagging
from curation.tagging.attributes import check_attributes
from curation.tagging.rule_import import RuleDifference, add_rules, take_rule_differences
from curation.tagging.tag_format import Person, RuleLine, TagLine, read_tag_file
from jobs.claims import Claim
from jobs.dispatch import create_job
from jobs.models import Job
from jobs.registry import Publish
from jobs.results import JobResult

IMPORT_TAGS = "import-tags"


class TagsImported(JobResult):
    findings: int
    rules: int
    tags: int
    finding_differences: list[importing.FindingDifference] = []
    rule_differences: list[RuleDifference] = []
    overwritten: bool = False  # whether the file's side of the differences was taken

    @property
    def has_differences(self) -> bool:
        return bool(self.finding_differences or self.rule_differences)

    @property
    def version(self) -> str:
        return version_of(self.finding_differences, self.rule_differences)


@transaction.atomic
def tag_import_jobs(
    dataset: Dataset, by: User | None, path: Path, overwrite: bool = False
) -> tuple[Job, Job]:
    """The import's job, which the caller sends or runs, and the job that follows it."""
    job = create_job(IMPORT_TAGS, dataset, by, path=stored_path(path), overwrite=overwrite)
    return job, create_job(REFRESH, dataset, by, after=job)


def import_tags(claim: Claim, path: str, overwrite: bool = False) -> Publish:
    claim.progress("Reading the file")
    dataset = claim.dataset
    by = claim.job.created_by
    file = settings.READROOM_HOME / path
    head, lines = read_tag_file(file)

    # All or nothing: half of someone's history could say the opposite of the whole.
    def publish() -> TagsImported:
        begin_change(dataset)
        tagging = lock_tagging(dataset)
        is_fresh = importing.is_fresh(dataset)
        if is_fresh and not tagging.overlap_percent:
            tagging.overlap_percent = head.overlap_percent
            tagging.save(update_fields=["overlap_percent"])
        ontology = importing.import_entries(
            dataset, head.findings, by, retire_others=is_fresh, overwrite=overwrite
        )
        _use_own_keys(dataset, [*head.rules, *lines], ontology.findings, file.name)
        people = [_user_for(person) for person in head.people]
        rules, rule_differences = add_rules(dataset, head.rules, people)
        if overwrite:
            take_rule_differences(dataset, rule_differences, by)
        approved = dataset.rules.filter(state=Rule.State.APPROVED)
        result = TagsImported(
            findings=len(ontology.findings),
            rules=approved.filter(pk__in=[rule.pk for rule in rules]).count(),
            tags=_add_tags(dataset, _without_removed(dataset, lines), people, rules),
            finding_differences=[] if is_fresh else ontology.differences,
            rule_differences=rule_differences,
            overwritten=overwrite,
        )
        counts = result.model_dump(include={"findings", "rules", "tags"})
        audit(by, dataset, "tags imported", **counts)
        transaction.on_commit(lambda: discard_uploads([file]))
        return result

    return publish


def still_differing(dataset: Dataset, result: TagsImported) -> TagsImported:
    """With only those differences where the dataset's side is still as the import found it."""
    findings = {finding.key: finding for finding in dataset.findings.select_related("merged_into")}
    states = dict(dataset.rules.values_list("pk", "state"))
    left = result.model_copy()
    left.finding_differences = [
        each for each in result.finding_differences if importing.is_open(each, findings[each.key])
    ]
    left.rule_differences = [
        each for each in result.rule_differences if states.get(each.rule) == each.here
    ]
    return left


@transaction.atomic
def take_differences(job: Job, by: User, seen: str = "") -> None:
    """After an import that kept the dataset's side, take the file's instead."""
    dataset = job.dataset
    lock_tagging(dataset)
    result = job.result_as(TagsImported)
    if result is None or not (left := still_differing(dataset, result)).has_differences:
        raise Refusal("That import has no difference left to settle.")
    require_unchanged(seen, left.version, "A finding or rule")
    importing.take_differences(dataset, left.finding_differences, by)
    take_rule_differences(dataset, left.rule_differences, by)
    request_refresh(dataset, by)


def _use_own_keys(
    dataset: Dataset, lines: list[RuleLine | TagLine], findings: dict[str, Finding], file_name: str
) -> None:
    ontology = Ontology(dataset)
    for line in lines:
        if not line.findings.keys() <= findings.keys():
            raise Refusal(f"{file_name} uses a finding that its own list lacks.")
        if isinstance(line, TagLine):
            check_attributes(line.attributes, Decision(line.kind, line.findings))
            line.attributes = {findings[key].key: given for key, given in line.attributes.items()}
        line.findings = {findings[key].key: said for key, said in line.findings.items()}
        is_withdrawal = isinstance(line, TagLine) and not line.kind and not line.findings
        if not is_withdrawal:
            ontology.check(Decision(line.kind, line.findings))


def _user_for(person: Person) -> User:
    """Someone from another site gets an account that cannot sign in, never a namesake's."""
    if user := User.objects.filter(uid=person.uid).first():
        return user
    name = f"{person.name[:120].removesuffix('.imported')}.imported"
    if User.objects.filter(username__iexact=name).exists():
        name += f".{person.uid.hex[:8]}"
    return User.objects.create_user(
        name, uid=person.uid, is_active=False, is_simulated=person.is_simulated
    )


def _without_removed(dataset: Dataset, lines: list[TagLine]) -> list[TagLine]:
    """A file from before a patient's removal holds sentences that only that patient had."""
    removed = RemovedIds(dataset)
    if not removed:
        return lines
    kept = []
    for line in lines:
        normalised = normalise(line.sentence)
        stored = dataset.sentences.filter(digest=sentence_digest(normalised))
        if not removed.has_sentence(normalised) or stored.exists():
            kept.append(line)
    return kept


def _add_tags(dataset: Dataset, lines: list[TagLine], people: list[User], rules: list[Rule]) -> int:
    """A sentence that no report has yet is stored too, and counts once one has."""
    sentences = sentence_ids(dataset, {normalise(line.sentence): line.sentence for line in lines})
    stored = list(dataset.tags.all())
    known = {(tag.key, tag.sentence_id): tag for tag in stored}
    new = []
    for line in lines:
        tag = Tag(
            dataset=dataset,
            sentence_id=sentences[normalise(line.sentence)],
            user=people[line.user],
            checks_rule=None if line.checks_rule is None else rules[line.checks_rule],
            **line.model_dump(exclude={"sentence", "user", "checks_rule"}),
        )
        first = known.setdefault((tag.key, tag.sentence_id), tag)
        if first is tag:
            new.append(tag)
        elif first.decision != tag.decision or first.user_id != tag.user_id:
            raise Refusal(f"The key {tag.key} already belongs to another tag. Nothing was added.")
    Tag.objects.bulk_create(new + _said_again(stored, new), batch_size=1000)
    return len(new)


def _said_again(stored: list[Tag], new: list[Tag]) -> list[Tag]:
    """The last row counts, so a tag made here after an imported one is repeated after it."""
    imported_at = {_rivalry(tag): tag.created_at for tag in new}
    last_here = {_rivalry(tag): tag for tag in stored}
    return [
        Tag(
            dataset_id=tag.dataset_id,
            sentence_id=tag.sentence_id,
            user_id=tag.user_id,
            kind=tag.kind,
            findings=tag.findings,
            attributes=tag.attributes,
            is_adjudication=tag.is_adjudication,
            key=uuid.uuid4(),
            undoes=tag.undoes,
            created_at=tag.created_at,
        )
        for rivalry, tag in last_here.items()
        if rivalry in imported_at and tag.created_at > imported_at[rivalry]
    ]


def _rivalry(tag: Tag) -> tuple[int, int | None]:
    """A sentence's adjudications replace one another, and so do one person's tags of it."""
    return tag.sentence_id, None if tag.is_adjudication else tag.user_id
