"""Storing sentences, each once, and where they stand in reports."""

import hashlib
from collections.abc import Collection, Sequence

from django.db.models import F, OuterRef, Subquery
from django.db.models.functions import Substr

from accounts.models import Dataset
from common.bulk import Among, insert_numbered, insert_rows
from corpus.models import Occurrence, Sentence
from corpus.report_text.sentences import Span


def sentence_digest(normalised: str) -> str:
    return hashlib.blake2b(normalised.encode(), digest_size=16).hexdigest()


def sentence_ids(dataset: Dataset, spellings: dict[str, str]) -> dict[str, int]:
    """By normalised form. Those that the dataset lacks are added as they are spelled."""
    digests = {sentence_digest(normalised): normalised for normalised in spellings}
    ids = dict(dataset.sentences.filter(Among("digest", digests)).values_list("digest", "pk"))
    new = [digest for digest in digests if digest not in ids]
    rows = [(dataset.pk, digest, _on_one_line(spellings[digests[digest]])) for digest in new]
    added = insert_numbered(Sentence, ["dataset_id", "digest", "text"], rows)
    ids.update(zip(new, added, strict=True))
    return {normalised: ids[digest] for digest, normalised in digests.items()}


def add_occurrences(dataset: Dataset, reports: Sequence[tuple[int, str, list[Span]]]) -> None:
    """Each report comes as its id, its text and its sentences."""
    spellings: dict[str, str] = {}
    for _, text, spans in reports:
        for _, start, end, normalised in spans:
            if normalised not in spellings:
                spellings[normalised] = text[start:end]
    sentences = sentence_ids(dataset, spellings)
    rows = [
        (pk, sentences[normalised], int(section), start, end)
        for pk, _, spans in reports
        for section, start, end, normalised in spans
    ]
    insert_rows(Occurrence, ["report_id", "sentence_id", "section", "start", "end"], rows)


def respell(ids: Collection[int]) -> None:
    """Spell sentences as a remaining report does, since the one that spelled them may be gone."""
    words = Substr("report__text", F("start") + 1, F("end") - F("start"))
    places = Occurrence.objects.filter(sentence=OuterRef("pk")).annotate(words=words)
    sentences = Sentence.objects.filter(Among("pk", ids))
    sentences = sentences.annotate(spelling=Subquery(places.values("words")[:1]))
    for pk, text, spelling in list(sentences.values_list("pk", "text", "spelling")):
        if spelling and _on_one_line(spelling) != text:
            Sentence.objects.filter(pk=pk).update(text=_on_one_line(spelling))


def _on_one_line(text: str) -> str:
    return " ".join(text.split())
