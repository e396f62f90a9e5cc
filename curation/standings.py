"""Copying verdicts to the rows that the queue and the sentence table filter."""

import json
import operator
import zlib
from collections.abc import Collection

from django.db import transaction

from accounts.models import Dataset
from common.bulk import upsert_rows
from curation.models import Source, Standing, Tagging
from curation.ontology import Ontology
from curation.verdicts import Verdict, find_verdicts

COPIED = ("source", "kind", "findings", "wants_tag")
COLUMNS = [field.attname for field in Standing._meta.concrete_fields if not field.null]
_values = operator.attrgetter(*COLUMNS)


def tagging_of(dataset: Dataset) -> Tagging:
    return Tagging.objects.get_or_create(dataset=dataset)[0]


def copied_fields(
    sentence: int, verdict: Verdict | None, overlap_percent: int
) -> tuple[str, str, dict[str, str], bool]:
    if verdict is None:
        return "", "", {}, True
    in_overlap = zlib.crc32(str(sentence).encode()) % 100 < overlap_percent
    wants_second = in_overlap and verdict.source == Source.TAGS and verdict.taggers < 2
    kind, findings = verdict.decision or ("", {})
    return verdict.source, kind, findings, wants_second


@transaction.atomic
def update_standings(dataset: Dataset, ontology: Ontology, sentences: Collection[int]) -> None:
    locked = Standing.objects.filter(pk__in=sentences).order_by("pk").select_for_update()
    copy_verdicts(dataset, ontology, list(locked))


def copy_verdicts(dataset: Dataset, ontology: Ontology, standings: list[Standing]) -> None:
    """Lock the standings first, so that an older verdict never lands on a newer one."""
    verdicts = find_verdicts(dataset, ontology, [standing.pk for standing in standings])
    overlap = tagging_of(dataset).overlap_percent
    for standing in standings:
        values = copied_fields(standing.pk, verdicts.get(standing.pk), overlap)
        standing.source, standing.kind, standing.findings, standing.wants_tag = values
    save_standings(standings, COPIED)


def save_standings(standings: list[Standing], fields: Collection[str]) -> None:
    """Insert, or update only `fields`. An upsert is far quicker than `bulk_update`."""
    rows = [
        [json.dumps(value) if isinstance(value, dict | list) else value for value in _values(each)]
        for each in standings
    ]
    upsert_rows(Standing, COLUMNS, rows, fields)
