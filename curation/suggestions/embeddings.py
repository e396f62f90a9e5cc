"""Sentences' vectors, each computed once. They go from the database when their sentence does."""

import hashlib
import json
from collections.abc import Collection, Sequence

import numpy as np
from django.conf import settings
from django.db.models import QuerySet

from common.bulk import Among, upsert_rows
from corpus.models import Sentence
from curation.models import SentenceEmbedding, SentenceState
from curation.sentence_states import still_stored
from curation.suggestions.sources.encoder_process import EncoderProcess, Vectors
from jobs.claims import Claim
from ml.files import replacing


def encoder_digest(name: str) -> str:
    return hashlib.blake2b(name.encode(), digest_size=8).hexdigest()


class Embeddings:
    def __init__(self, claim: Claim, encoder_name: str) -> None:
        self._claim = claim
        self._digest = encoder_digest(encoder_name)
        self._encoder = EncoderProcess(encoder_name)

    def close(self) -> None:
        self._encoder.close()

    def present(self) -> QuerySet[SentenceState]:
        return self._claim.dataset.sentence_states.filter(sentence__embedding__encoder=self._digest)

    def missing(self) -> QuerySet[SentenceState]:
        states = self._claim.dataset.sentence_states
        return states.exclude(sentence__embedding__encoder=self._digest)

    def add(self, sentence_ids: Collection[int]) -> None:
        texts = dict(Sentence.objects.filter(Among("pk", sentence_ids)).values_list("pk", "text"))
        if not texts:
            return
        vectors = dict(zip(texts, self._encoder.encode(list(texts.values())), strict=True))
        with self._claim.writing():
            rows = [(pk, self._digest, vectors[pk].tobytes()) for pk in sorted(still_stored(texts))]
            columns = ("sentence_id", "encoder", "vector")
            upsert_rows(SentenceEmbedding, columns, rows, updated=columns[1:])

    def load(self, sentence_ids: Collection[int]) -> tuple[list[int], list[str], Vectors]:
        """Those that have a vector, in the order of their ids, with their texts."""
        stored = SentenceEmbedding.objects.filter(Among("pk", sentence_ids), encoder=self._digest)
        rows = list(stored.order_by("pk").values_list("pk", "sentence__text", "vector"))
        vectors = np.array([np.frombuffer(vector, np.float16) for _, _, vector in rows])
        return [pk for pk, _, _ in rows], [text for _, text, _ in rows], vectors

    def of_findings(self, texts: Sequence[str]) -> Vectors:
        """For names and definitions, which are no patient's. It saves starting the encoder."""
        name = encoder_digest(json.dumps([self._digest, texts]))
        path = settings.READROOM_HOME / "cache" / "findings" / f"{name}.npy"
        if not path.exists():
            vectors = self._encoder.encode(texts)
            with replacing(path) as draft, draft.open("wb") as file:
                np.save(file, vectors)
        return np.load(path)
