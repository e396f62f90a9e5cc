"""Writing the rows that the queue and the sentence table filter, and a dataset's own row."""

import json
import operator
from collections.abc import Collection

from accounts.models import Dataset
from common.bulk import upsert_rows
from curation.models import SentenceState, Tagging

COLUMNS = [field.attname for field in SentenceState._meta.concrete_fields if not field.null]


_values = operator.attrgetter(*COLUMNS)


def tagging_of(dataset: Dataset) -> Tagging:
    return Tagging.objects.get_or_create(dataset=dataset)[0]


def save_states(states: list[SentenceState], fields: Collection[str]) -> None:
    """Insert, or update only `fields`. An upsert is far quicker than `bulk_update`."""
    rows = [
        [json.dumps(value) if isinstance(value, dict | list) else value for value in _values(each)]
        for each in states
    ]
    upsert_rows(SentenceState, COLUMNS, rows, fields)
