"""Verdicts as arrays that line up with the columns of `corpus.links`."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corpus.links import Ids, places_in
from curation.language.decisions import PRESENT, Kind
from curation.models import Source
from curation.verdicts import Verdict

# Stored in label sets by their places here.
KINDS = ("", Kind.POSITIVE, Kind.NEGATIVE, Kind.NEUTRAL, Kind.AMBIGUOUS)
SOURCES = ("", Source.ADJUDICATION, Source.TAGS, Source.RULE, Source.SUGGESTION, Source.DISPUTE)
SAYS_UNCERTAIN, SAYS_PRESENT = 1, 2


@dataclass
class VerdictArrays:
    kinds: NDArray[np.int8]
    sources: NDArray[np.int8]
    decided_by: Ids  # the tag or rule
    says: NDArray[np.int8]  # sentences x findings

    def of_kind(self, kind: str) -> NDArray[np.bool_]:
        return self.kinds == KINDS.index(kind)

    def from_sources(self, *sources: str) -> NDArray[np.bool_]:
        return np.isin(self.sources, [SOURCES.index(source) for source in sources])


def verdict_arrays(
    verdicts: Mapping[int, Verdict], sentence_ids: Ids, keys: list[str]
) -> VerdictArrays:
    count, column = len(sentence_ids), {key: number for number, key in enumerate(keys)}
    places, found = places_in(sentence_ids, np.fromiter(verdicts, np.int64))
    listed = [
        verdict for verdict, kept in zip(verdicts.values(), found.tolist(), strict=True) if kept
    ]
    arrays = VerdictArrays(
        np.zeros(count, np.int8),
        np.zeros(count, np.int8),
        np.zeros(count, np.int64),
        np.zeros((count, len(keys)), np.int8),
    )
    arrays.kinds[places] = [KINDS.index(v.decision.kind) if v.decision else 0 for v in listed]
    arrays.sources[places] = [SOURCES.index(verdict.source) for verdict in listed]
    arrays.decided_by[places] = [verdict.by for verdict in listed]
    for place, verdict in zip(places.tolist(), listed, strict=True):
        for key, certainty in verdict.decision.findings.items() if verdict.decision else ():
            arrays.says[place, column[key]] = (
                SAYS_PRESENT if certainty == PRESENT else SAYS_UNCERTAIN
            )
    return arrays
