"""Exporting a dataset's tags, rules and ontology, and adding them to another."""

import json
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Max, Q
from django.http import StreamingHttpResponse
from more_itertools import chunked

from accounts.audit import audit
from accounts.models import Dataset, User
from common.downloads import download
from common.refusal import Refusal
from common.uploads import discard_uploads, stored_path
from corpus.inventory import begin_change
from corpus.report_text.sentences import normalise
from corpus.storing import sentence_ids
from curation.language.decisions import Decision
from curation.language.patterns import check_pattern
from curation.models import Rule, Tag, Tagging
from curation.ontology.findings import Ontology
from curation.ontology.ontology_files import entries_of, import_entries
from curation.refresh_requests import REFRESH
from curation.sentence_states import tagging_of
from curation.tagging.tag_format import FORMAT, Head, Person, RuleLine, TagLine, read_tag_file
from jobs.claims import Claim
from jobs.dispatch import create_job
from jobs.models import Job
from jobs.registry import Publish

IMPORT_TAGS = "import-tags"


def export_tags(dataset: Dataset) -> Iterator[str]:
    counted = dataset.tags.aggregate(count=Count("pk"), last=Max("pk", default=0))
    tags, rules = dataset.tags.filter(pk__lte=counted["last"]), list(dataset.rules.all())
    people = list(
        User.objects.filter(
            Q(pk__in=tags.values("user")) | Q(pk__in=[r.decided_by_id for r in rules])
        )
    )
    person_at: dict[Any, int] = {user.pk: place for place, user in enumerate(people)}
    rule_at: dict[Any, int] = {rule.pk: place for place, rule in enumerate(rules)}
    head = Head(
        readroom="tags",
        format=FORMAT,
        findings=entries_of(dataset),
        people=[Person(uid=u.uid, name=u.username, is_simulated=u.is_simulated) for u in people],
        rules=[
            RuleLine.model_validate(
                vars(rule)
                | {
                    "replaces": rule_at.get(rule.replaces_id),
                    "decided_by": person_at.get(rule.decided_by_id),
                }
            )
            for rule in rules
        ],
        overlap_percent=tagging_of(dataset).overlap_percent,
        tags=counted["count"],
    )
    yield head.model_dump_json() + "\n"
    rows = tags.values_list("sentence__text", *list(TagLine.model_fields)[1:]).iterator(2000)
    encode = json.JSONEncoder(default=str).encode
    for batch in chunked(rows, 2000):
        lines = [dict(zip(TagLine.model_fields, row, strict=True)) for row in batch]
        for line in lines:
            line["user"], line["checks_rule"] = (
                person_at[line["user"]],
                rule_at.get(line["checks_rule"]),
            )
        yield "".join(f"{encode(line)}\n" for line in lines)


def tag_download(dataset: Dataset, by: User) -> StreamingHttpResponse:
    audit(by, dataset, "tags exported")
    return download(f"{dataset.slug}-tags.jsonl", export_tags(dataset), "application/jsonl")


@transaction.atomic
def tag_import_jobs(dataset: Dataset, by: User | None, path: Path) -> tuple[Job, Job]:
    """The import's job, which the caller sends or runs, and the job that follows it."""
    job = create_job(IMPORT_TAGS, dataset, by, path=stored_path(path))
    return job, create_job(REFRESH, dataset, by, after=job)


def import_tags(claim: Claim, path: str) -> Publish:
    claim.progress("Reading the file")
    dataset, by, file = claim.dataset, claim.job.created_by, settings.READROOM_HOME / path
    head, lines = read_tag_file(file)

    # All or nothing: half of someone's history could say the opposite of the whole.
    def publish() -> dict[str, Any]:
        begin_change(dataset)
        untouched = not (dataset.tags.exists() or dataset.rules.exclude(decided_by=None).exists())
        findings = import_entries(dataset, head.findings, by, replace=untouched)
        if untouched:
            Tagging.objects.filter(pk=tagging_of(dataset).pk).update(
                overlap_percent=head.overlap_percent
            )
        ontology = Ontology(dataset)
        deciding: list[RuleLine | TagLine] = [*head.rules, *lines]
        for each in deciding:
            if not each.findings.keys() <= findings.keys():
                raise Refusal(f"{file.name} uses a finding that its ontology lacks.")
            each.findings = {findings[key].key: said for key, said in each.findings.items()}
            if each.kind or each.findings or isinstance(each, RuleLine):
                ontology.check(Decision(each.kind, each.findings))
        people = [_user_for(person) for person in head.people]
        rules = _add_rules(dataset, head.rules, people)
        result = {
            "findings": len(findings),
            "rules": sum(rule.state == Rule.State.APPROVED for rule in rules),
            "tags": _add_tags(dataset, lines, people, rules),
        }
        audit(by, dataset, "tags imported", **result)
        transaction.on_commit(lambda: discard_uploads([file]))
        return result

    return publish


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


def _add_rules(dataset: Dataset, lines: list[RuleLine], people: list[User]) -> list[Rule]:
    """Of a rule that both sides have, the later decision holds."""
    own: dict[Any, list[Rule]] = {}
    for rule in dataset.rules.all():
        own.setdefault((rule.pattern, rule.kind, *sorted(rule.findings.items())), []).append(rule)
    rules: list[Rule] = []
    for line in lines:
        check_pattern(line.pattern)
        same = own.get((line.pattern, line.kind, *sorted(line.findings.items())))
        rule = same.pop(0) if same else Rule(dataset=dataset)
        if rule.pk is None:
            dataset.rules.filter(origin=line.origin).exclude(origin="").update(
                origin=f"earlier {uuid.uuid4()}"
            )
            for name in ("name", "pattern", "kind", "findings", "origin"):
                setattr(rule, name, getattr(line, name))
        if rule.decided_at is None or (line.decided_at and line.decided_at > rule.decided_at):
            rule.state, rule.decided_at = line.state, line.decided_at
            rule.decided_by = None if line.decided_by is None else people[line.decided_by]
        if line.replaces is not None and line.replaces < len(rules):
            rule.replaces = rules[line.replaces]
        rule.save()
        rules.append(rule)
    return rules


def _add_tags(dataset: Dataset, lines: list[TagLine], people: list[User], rules: list[Rule]) -> int:
    """A sentence that no report has yet is stored too, and counts once one has."""
    sentences = sentence_ids(dataset, {normalise(line.sentence): line.sentence for line in lines})
    stored = list(dataset.tags.all())
    known = {(tag.key, tag.sentence_id) for tag in stored}
    new = []
    for line in lines:
        sentence = sentences[normalise(line.sentence)]
        if (line.key, sentence) not in known:
            known.add((line.key, sentence))
            tag = Tag(**line.model_dump(exclude={"sentence", "user", "checks_rule"}))
            tag.dataset, tag.sentence_id, tag.user = dataset, sentence, people[line.user]
            tag.checks_rule = None if line.checks_rule is None else rules[line.checks_rule]
            new.append(tag)
    # The last row counts, so what was said here later than an imported tag is said again after it.
    latest = {(t.sentence_id, t.is_adjudication or f"by {t.user_id}"): t.created_at for t in new}
    last_here = {(t.sentence_id, t.is_adjudication or f"by {t.user_id}"): t for t in stored}
    again = [
        tag for key, tag in last_here.items() if tag.created_at > latest.get(key, tag.created_at)
    ]
    for tag in again:
        tag.pk, tag.key, tag.seconds, tag.accepted_suggestion = None, uuid.uuid4(), None, None
        tag.checks_rule = None
    Tag.objects.bulk_create(new + again, batch_size=1000)
    return len(new)
