"""Writing the rows that the queue and the sentence table filter, and a dataset's own row."""

import json
import operator
import uuid
from collections.abc import Collection, Iterable

from accounts.models import Dataset
from common.bulk import Among, upsert_rows
from corpus.inventory import inventory_of
from corpus.models import Sentence
from curation.models import SentenceState, Tagging

COLUMNS = [field.attname for field in SentenceState._meta.concrete_fields if not field.null]


_values = operator.attrgetter(*COLUMNS)


def tagging_of(dataset: Dataset) -> Tagging:
    return Tagging.objects.get_or_create(dataset=dataset)[0]


def lock_tagging(dataset: Dataset) -> Tagging:
    """Call it in a transaction. Those who do then take turns."""
    tagging_of(dataset)
    return Tagging.objects.select_for_update(no_key=True).get(pk=dataset.pk)


def save_report_stamps(dataset: Dataset, revision: uuid.UUID, stamps: dict[str, str]) -> None:
    """Unless the dataset has changed since `revision`, at which they were taken."""
    if inventory_of(dataset).revision == revision:
        Tagging.objects.filter(pk=tagging_of(dataset).pk).update(report_stamps=stamps)


def still_stored(sentence_ids: Iterable[int]) -> set[int]:
    """A removal or an undo can delete sentences while a job is working on them."""
    return set(Sentence.objects.filter(Among("pk", sentence_ids)).values_list("pk", flat=True))


def save_remaining_states(states: list[SentenceState], fields: Collection[str]) -> None:
    """For a job, whose sentences are not locked."""
    remaining = still_stored(state.pk for state in states)
    save_states([state for state in states if state.pk in remaining], fields)


def save_states(states: list[SentenceState], fields: Collection[str]) -> None:
    """Insert, or update only `fields`. An upsert is far quicker than `bulk_update`."""
    rows = [
        [json.dumps(value) if isinstance(value, dict | list) else value for value in _values(each)]
        for each in states
    ]
    upsert_rows(SentenceState, COLUMNS, rows, fields)
