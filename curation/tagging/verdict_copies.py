"""Copying verdicts to the rows that the queue and the sentence table filter."""

import zlib
from collections.abc import Collection

from django.db import transaction

from accounts.models import Dataset
from curation.models import SentenceState, Source
from curation.ontology.findings import Ontology
from curation.sentence_states import save_states, tagging_of
from curation.tagging.verdicts import Verdict, find_verdicts

COPIED = ("source", "kind", "findings", "wants_tag")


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
def update_verdict_copies(dataset: Dataset, ontology: Ontology, sentences: Collection[int]) -> None:
    locked = SentenceState.objects.filter(pk__in=sentences).order_by("pk").select_for_update()
    copy_verdicts(dataset, ontology, list(locked))


def copy_verdicts(dataset: Dataset, ontology: Ontology, states: list[SentenceState]) -> None:
    """Lock the states first, so that an older verdict never lands on a newer one."""
    verdicts = find_verdicts(dataset, ontology, [state.pk for state in states])
    overlap = tagging_of(dataset).overlap_percent
    for state in states:
        values = copied_fields(state.pk, verdicts.get(state.pk), overlap)
        state.source, state.kind, state.findings, state.wants_tag = values
    save_states(states, COPIED)
