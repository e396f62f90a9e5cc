"""The tagged sentences that are most like a given one, as examples for a language model."""

from collections.abc import Sequence

import numpy as np

from curation.suggestions.sources.interface import Tagged

EXAMPLES = 4
MAX_CHARACTERS = 300


class NearestExamples:
    """By shared runs of letters, which works in any language and needs no download."""

    def __init__(self, tagged: Sequence[Tagged]) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        self._tagged = [each for each in tagged if len(each.text) <= MAX_CHARACTERS]
        if self._tagged:
            self._vectoriser = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4))
            runs = self._vectoriser.fit_transform([each.text for each in self._tagged])
            self._by_run = runs.T.tocsr()

    def of(self, text: str) -> list[Tagged]:
        """Never the sentence itself, or measuring the model would measure the taggers."""
        if not self._tagged:
            return []
        likeness = (self._vectoriser.transform([text]) @ self._by_run).toarray()[0]
        rows = np.argsort(-likeness, kind="stable")[: EXAMPLES + 1]
        alike = [self._tagged[row] for row in rows if likeness[row] > 0]
        return [each for each in alike if each.text != text][:EXAMPLES]
