"""Writing a dataset's tags, rules and ontology as one file. `tag_import` reads it back."""

import json
from collections.abc import Iterator
from typing import Any

from django.db.models import Count, Max, Q
from django.http import StreamingHttpResponse
from more_itertools import chunked

from accounts.audit import audit
from accounts.models import Dataset, User
from common.downloads import download
from curation.models import Rule
from curation.ontology.ontology_files import entries_of
from curation.sentence_states import tagging_of
from curation.tagging.tag_format import FORMAT, Head, Person, RuleLine, TagLine


def export_tags(dataset: Dataset) -> Iterator[str]:
    counted = dataset.tags.aggregate(count=Count("pk"), last=Max("pk", default=0))
    tags = dataset.tags.filter(pk__lte=counted["last"])
    rules = list(dataset.rules.all())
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
            RuleLine(
                name=rule.name,
                pattern=rule.pattern,
                kind=rule.kind,
                findings=rule.findings,
                state=Rule.State(rule.state),
                origin=rule.origin,
                replaces=rule_at.get(rule.replaces_id),
                decided_by=person_at.get(rule.decided_by_id),
                decided_at=rule.decided_at,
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
            line["user"] = person_at[line["user"]]
            line["checks_rule"] = rule_at.get(line["checks_rule"])
            if not line["attributes"]:
                del line["attributes"]
        yield "".join(f"{encode(line)}\n" for line in lines)


def tag_download(dataset: Dataset, by: User) -> StreamingHttpResponse:
    audit(by, dataset, "tags exported")
    return download(f"{dataset.slug}-tags.jsonl", export_tags(dataset), "application/jsonl")
