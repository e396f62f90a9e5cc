"""Verdicts as arrays that line up with the columns of `corpus.links`."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corpus.links import Ids, places_in
from curation.language.decisions import PRESENT, Kind
from curation.models import Source
from curation.tagging.verdicts import Verdict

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
    # Many sentences share one verdict object, which is then spelled out once. Row 0 is none.
    distinct = {id(verdict): verdict for verdict in verdicts.values()}
    table, column = [Verdict(None, ""), *distinct.values()], {key: n for n, key in enumerate(keys)}
    says = np.zeros((len(table), len(keys)), np.int8)
    for row, verdict in enumerate(table):
        for key, certainty in verdict.decision.findings.items() if verdict.decision else ():
            says[row, column[key]] = SAYS_PRESENT if certainty == PRESENT else SAYS_UNCERTAIN
    row_of = {identity: row for row, identity in enumerate(distinct, 1)}
    own_rows = np.fromiter(map(row_of.get, map(id, verdicts.values())), np.int64)
    places, found = places_in(sentence_ids, np.fromiter(verdicts, np.int64))
    rows = np.zeros(len(sentence_ids), np.int64)
    rows[places] = own_rows[found]
    return VerdictArrays(
        np.array([KINDS.index(v.decision.kind) if v.decision else 0 for v in table], np.int8)[rows],
        np.array([SOURCES.index(verdict.source) for verdict in table], np.int8)[rows],
        np.array([verdict.by for verdict in table], np.int64)[rows],
        says[rows],
    )
