"""What a site's own tags teach about sentences on which the lexicon is silent."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from curation.language.decisions import PRESENT, UNCERTAIN, Decision, Kind
from curation.language.hedges import CERTAINTY
from curation.language.matching import Parse, Span
from curation.language.scope import Status
from curation.language.understanding import doubts
from curation.language.vocabulary import DESCRIBING, FILLER, GLUE

MIN_EXAMPLES = 3
MIN_FINDING_PROBABILITY = 0.6
MIN_KIND_PROBABILITY = 0.8
# A phrase must reach more sentences than the sample that a person reads to approve it.
MIN_REACH = 12

Example = tuple[Parse, Decision]


class Guess(NamedTuple):
    decision: Decision
    probability: float
    evidence: list[Span]


def _features(parse: Parse) -> dict[str, Span]:
    """Words and pairs of words. A negated word is another feature than the same one affirmed."""
    marked = [
        (word if status in CERTAINTY else f"not-{word}", index)
        for index, (word, status) in enumerate(zip(parse.words, parse.statuses, strict=True))
        if word not in FILLER
    ]
    features = {word: (index, index + 1) for word, index in marked}
    for (first, start), (second, last) in pairwise(marked):
        features[f"{first} {second}"] = (start, last + 1)
    return features


def _doubtful_pairs(parse: Parse) -> set[tuple[str, str]]:
    """Each word that the suggester does not understand, with the word on either side of it."""
    doubtful = {index for span in doubts(parse, set(), set()) for index in range(*span)}
    kept = [index for index, word in enumerate(parse.words) if word not in GLUE]
    pairs = set()
    for position, index in enumerate(kept):
        if index in doubtful:
            word = f"{parse.statuses[index].name} {parse.words[index]}"
            pairs.add(("", word))
            pairs.update((parse.words[near], word) for near in kept[max(position - 1, 0) :][:3])
    return pairs


class Classifier:
    """One logistic regression for each finding, and for each kind without findings.

    It calls a sentence negative or neutral only if people have said so of each doubtful part of it.
    Otherwise the weight of "normal" would decide "The heart is larger than normal".
    """

    def __init__(self, examples: Sequence[Example]) -> None:
        from sklearn.feature_extraction.text import CountVectorizer
        from sklearn.linear_model import LogisticRegression

        targets = [
            {f"positive:{key}" for key in decision.findings} or {decision.kind}
            for _, decision in examples
        ]
        self._harmless_pairs = {
            pair
            for parse, decision in examples
            if decision.kind in (Kind.NEGATIVE, Kind.NEUTRAL)
            for pair in _doubtful_pairs(parse)
        }
        counts = Counter(target for each in targets for target in each)
        self._targets = sorted(t for t, n in counts.items() if MIN_EXAMPLES <= n < len(examples))
        if not any(_features(parse) for parse, _ in examples):
            self._targets = []
        if self._targets:
            vectoriser = CountVectorizer(analyzer=lambda parse: list(_features(parse)), binary=True)
            inputs = vectoriser.fit_transform([parse for parse, _ in examples])
            models = [
                LogisticRegression(C=10, max_iter=500).fit(
                    inputs, [target in each for each in targets]
                )
                for target in self._targets
            ]
            self._columns = vectoriser.vocabulary_
            self._weights = np.concatenate([model.coef_ for model in models])
            self._intercepts = np.concatenate([model.intercept_ for model in models])

    def guess(self, parse: Parse) -> Guess | None:
        if not self._targets:
            return None
        known = {
            self._columns[f]: span for f, span in _features(parse).items() if f in self._columns
        }
        if not known:
            return None
        weights = self._weights[:, list(known)]
        probabilities = 1 / (1 + np.exp(-weights.sum(axis=1) - self._intercepts))
        findings = {}
        evidence = []
        other = None
        for target, row, probability in zip(self._targets, weights, probabilities, strict=True):
            kind, _, key = target.partition(":")
            span = list(known.values())[row.argmax()]
            status = parse.statuses[span[0]]
            if key and probability >= MIN_FINDING_PROBABILITY and status in CERTAINTY:
                findings[key] = UNCERTAIN if status is Status.HEDGED else PRESENT
                evidence.append(span)
            elif not key and probability >= MIN_KIND_PROBABILITY and row.max() > 0:
                other = Guess(Decision(kind, {}), float(probability), [span])
        if findings:
            return Guess(Decision(Kind.POSITIVE, findings), float(probabilities.max()), evidence)
        if other and other.decision.kind != Kind.AMBIGUOUS:
            return other if _doubtful_pairs(parse) <= self._harmless_pairs else None
        return other


def mine_phrases(
    examples: Sequence[Example], undecided: Sequence[Parse]
) -> Iterator[tuple[str, Decision]]:
    """Phrases that taggers have always decided alike and that many undecided sentences share."""
    seen: dict[str, list[Decision]] = defaultdict(list)
    for parse, decision in examples:
        for phrase in _phrases(parse):
            seen[phrase].append(decision)
    reach = defaultdict(set)
    for number, parse in enumerate(undecided):
        for phrase in _phrases(parse) & seen.keys():
            reach[phrase].add(number)

    reached: set[int] = set()
    for phrase in sorted(reach, key=lambda phrase: (-len(reach[phrase]), -len(phrase), phrase)):
        decisions = seen[phrase]
        alike = len({(d.kind, frozenset(d.findings)) for d in decisions}) == 1
        if alike and len(decisions) >= MIN_EXAMPLES and len(reach[phrase] - reached) >= MIN_REACH:
            reached |= reach[phrase]
            yield phrase, Decision(decisions[0].kind, dict.fromkeys(decisions[0].findings, PRESENT))


def _phrases(parse: Parse) -> set[str]:
    """Each abnormal or unknown word, alone and with the word on either side."""
    phrases = set()
    things = [
        (start, end)
        for start, end in doubts(parse, set(), set())
        if end - start == 1 and parse.words[start] not in DESCRIBING
    ]
    for start, end in parse.abnormal + things:
        for first, last in ((start, end), (start - 1, end), (start, end + 1)):
            words = parse.words[max(first, 0) : last]
            if parse.statuses[start] in CERTAINTY and all(
                w.isalpha() and w not in FILLER for w in words
            ):
                phrases.add(" ".join(words))
    return phrases
