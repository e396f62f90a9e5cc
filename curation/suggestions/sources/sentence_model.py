"""Logistic regressions on a sentence's vector and on its words, in whatever language.

The vector carries what was learned over to other wordings. It blurs a long sentence and hardly
tells "effusion" from "no effusion", which the words make up for.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from curation.suggestions.sources.interface import Span

WORD = re.compile(r"[^\W\d_]+")
MAX_WORDS = 120
RUN_LENGTHS = (4, 5)
# How freely each kind of feature may be weighted.
VECTOR_SCALE, TERM_SCALE, RUN_SCALE = 3.0, 0.6, 0.3
INVERSE_PENALTY = 10
CERTAIN_LOGIT = 12.0

Floats = NDArray[np.floating]


class Scores(NamedTuple):
    probabilities: Floats  # sentences x questions
    known_share: Floats  # of each sentence's words, those that some example has
    terms: list[dict[str, Span]]  # of each sentence
    weights: dict[str, Floats]  # by term, how it bears on each question


class SentenceModel:
    def __init__(self, texts: Sequence[str], vectors: Floats, answers: Floats) -> None:
        """`answers` is sentences x questions: 1, 0, or NaN where a question does not apply."""
        from sklearn.feature_extraction import DictVectorizer
        from sklearn.linear_model import LogisticRegression

        terms, has_term = _term_matrix([terms_of(text) for text in texts])
        self._known = set(terms)
        self._vectoriser = DictVectorizer()
        words = has_term @ self._vectoriser.fit_transform(map(_features, terms))
        inputs = sparse.csr_matrix(sparse.hstack([words, VECTOR_SCALE * vectors]))
        inputs.indices = inputs.indices.astype(np.int32)  # liblinear takes no other
        inputs.indptr = inputs.indptr.astype(np.int32)

        weights = np.zeros((inputs.shape[1], answers.shape[1]))
        self._intercepts = np.full(answers.shape[1], -CERTAIN_LOGIT)
        for question, column in enumerate(answers.T):
            applies = ~np.isnan(column)
            given = column[applies]
            if given.any() and given.all():
                self._intercepts[question] = CERTAIN_LOGIT
            elif given.any():
                regression = LogisticRegression(
                    C=INVERSE_PENALTY,
                    solver="liblinear",
                    tol=1e-3,
                    intercept_scaling=5,
                    random_state=0,
                ).fit(inputs[applies], given)
                weights[:, question] = regression.coef_[0]
                self._intercepts[question] = regression.intercept_[0]
        self._word_weights, self._vector_weights = np.split(weights, [words.shape[1]])

    def score(self, texts: Sequence[str], vectors: Floats) -> Scores:
        own_terms = [terms_of(text) for text in texts]
        terms, has_term = _term_matrix(own_terms)
        weights = self._vectoriser.transform(map(_features, terms)) @ self._word_weights
        logits = has_term @ weights + VECTOR_SCALE * vectors @ self._vector_weights
        is_word = np.array([" " not in term for term in terms], float)
        is_known = np.array([term in self._known for term in terms], float)
        known_share = has_term @ (is_word * is_known) / (has_term @ is_word)
        by_term = dict(zip(terms, weights, strict=True))
        return Scores(expit(logits + self._intercepts), known_share, own_terms, by_term)


def terms_of(text: str) -> dict[str, Span]:
    """Words and pairs of words, with their places. A text without words has one empty term."""
    words = [(word[0].casefold(), word.span()) for word in WORD.finditer(text)][:MAX_WORDS]
    terms = dict(words)
    for (first, (start, _)), (second, (_, end)) in pairwise(words):
        terms[f"{first} {second}"] = (start, end)
    return terms or {"": (0, len(text))}


def _term_matrix(own_terms: list[dict[str, Span]]) -> tuple[list[str], sparse.csr_array]:
    """The distinct terms, and which sentence has which."""
    columns: dict[str, int] = {}
    indices = [columns.setdefault(term, len(columns)) for terms in own_terms for term in terms]
    starts = np.cumsum([0, *map(len, own_terms)])
    return list(columns), sparse.csr_array((np.ones(len(indices)), indices, starts))


def _features(term: str) -> dict[str, float]:
    """Runs of letters join a word's endings and compounds: Erguss, Ergusses, Pleuraerguss."""
    features = {f"={term}": TERM_SCALE}
    if " " not in term:
        padded = f" {term} "
        for length in RUN_LENGTHS:
            for start in range(len(padded) - length + 1):
                features[padded[start : start + length]] = RUN_SCALE
    return features
