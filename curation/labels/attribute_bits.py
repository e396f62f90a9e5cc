"""Side, size, change and negation as bits, so that an exam's are the "or" of its sentences'."""

import numpy as np
from numpy.typing import NDArray

from accounts.models import Dataset
from corpus.links import Ids, places_in
from curation.language.attributes import WHOLE_SENTENCE, joined
from curation.ontology.findings import Ontology
from curation.tagging.attributes import (
    attributes_for,
    is_negated,
    sentences_by_attributes,
)
from curation.tagging.verdict_arrays import VerdictArrays

Codes = NDArray[np.uint16]
# Label sets store these values.
BITS = {
    "side": {"both": 3, "left": 1, "right": 2},
    "size": {"large": 4, "moderate": 8, "small": 16},
    "change": {"new": 32, "worse": 64, "better": 128, "stable": 256},
}
NEGATED = 512


def encode(values: dict[str, str]) -> int:
    return sum(BITS[name][value] for name, value in values.items())


def decode(code: int) -> dict[str, str]:
    """An attribute that is not known is empty."""
    said = [
        {name: value}
        for name, choices in BITS.items()
        for value, bits in choices.items()
        if code & bits == bits
    ]
    values = joined(said)
    return {name: values.get(name, "") for name in BITS}


def sentence_codes(
    dataset: Dataset, ontology: Ontology, sentence_ids: Ids, verdicts: VerdictArrays
) -> Codes:
    """Sentences x findings in use. Only a decided sentence says anything."""
    keys = [finding.key for finding in ontology.live]
    column_of = {key: column for column, key in enumerate(keys)}
    groups = list(sentences_by_attributes(dataset, ontology, dataset.sentence_states.all()))
    # A row for each group, and a last one for the sentences that are in none.
    stated = np.zeros((len(groups) + 1, len(keys)), np.uint16)
    negated = np.zeros_like(stated)
    group_of = np.full(len(sentence_ids), len(groups))
    for number, (read, tagged, _, sentences) in enumerate(groups):
        group_of[places_in(sentence_ids, np.array(sentences, np.int64))[0]] = number
        stated[number] = encode(attributes_for(WHOLE_SENTENCE, read, {}, ontology))
        for old in {*read, *tagged} & ontology.successors.keys():
            key = ontology.successors[old]
            stated[number, column_of[key]] = encode(attributes_for(key, read, tagged, ontology))
            if is_negated(read.get(old, {})):
                negated[number, column_of[key]] = NEGATED
    group_of[verdicts.of_kind("")] = len(groups)
    return np.where(verdicts.says > 0, stated[group_of], negated[group_of])
