"""Suggestions learned from a site's tags, with the help of a pretrained sentence encoder."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from curation.language.decisions import PRESENT, UNCERTAIN, Decision, Kind
from curation.suggestions.sources.interface import (
    CLASSIFIER,
    FindingInWords,
    Span,
    Suggestion,
    Tagged,
)
from curation.suggestions.sources.sentence_model import Floats, Scores, SentenceModel

# With fewer tags with findings, or fewer without, there is nothing to calibrate on.
MIN_OF_EACH = 10
FOLDS = 4
# A sentence that is wrongly passed as harmless makes an abnormal exam normal, so that takes more.
MIN_CHANCE_WITH_FINDINGS, MIN_CHANCE_WITHOUT = 0.5, 0.8
MIN_FINDING_PROBABILITY = 0.35
MIN_KNOWN_SHARE = 0.6
EVIDENCE_SHARE = 0.6  # of the weight of the strongest word
# The model's questions. One for each finding follows these.
IS_POSITIVE, IS_HEDGED, IS_AMBIGUOUS, IS_NEGATIVE, FIRST_FINDING = range(5)


class _Guess(NamedTuple):
    decision: Decision
    questions: list[int]  # those answered with yes
    log_odds: float  # that it is right, as the model itself has them


def has_enough(tagged: Sequence[Tagged]) -> bool:
    positives = sum(bool(each.decision.findings) for each in tagged)
    return min(positives, len(tagged) - positives) >= MIN_OF_EACH


def descriptions(findings: Sequence[FindingInWords]) -> list[Tagged]:
    """Each finding's name and definition as examples of it, so that a few tags go further."""
    return [
        Tagged(text, Decision(Kind.POSITIVE, {finding.key: PRESENT}))
        for finding in findings
        for text in (finding.name, finding.definition)
        if text
    ]


class EncoderClassifier:
    """It guesses each tag from the others, and so learns how often its guesses are right."""

    def __init__(
        self, tagged: Sequence[Tagged], described: Sequence[Tagged], vectors: Floats
    ) -> None:
        """`vectors` has a row for each of `tagged`, then for each of `described`."""
        examples = [*tagged, *described]
        self._keys = sorted({key for each in examples for key in each.decision.findings})
        texts = np.array([each.text for each in examples], object)
        answers = np.array([self._answers(each.decision) for each in examples])
        vectors = vectors.astype(np.float32)

        trials: list[tuple[_Guess, bool]] = []
        for fold in range(FOLDS):
            held = np.arange(fold, len(tagged), FOLDS)
            rest = np.delete(np.arange(len(examples)), held)
            model = SentenceModel(list(texts[rest]), vectors[rest], answers[rest])
            guesses = self._guesses(model.score(list(texts[held]), vectors[held]))
            for row, guess in zip(held, guesses, strict=True):
                trials.append((guess, _agree(guess.decision, examples[row].decision)))
        self._shift_with_findings = _shift([t for t in trials if t[0].decision.findings])
        # A sentence that it wrongly and surely calls normal is seldom tagged, so the trials make
        # that answer look too good. Its chance is therefore only ever lowered.
        self._shift_without = min(_shift([t for t in trials if not t[0].decision.findings]), 0)
        self._model = SentenceModel(list(texts), vectors, answers)

    def suggest(self, texts: Sequence[str], vectors: Floats) -> list[Suggestion]:
        """The sureness is the chance that the guess has just the findings that people would tag."""
        scores = self._model.score(texts, vectors.astype(np.float32))
        suggestions = []
        for row, guess in enumerate(self._guesses(scores)):
            if guess.decision.findings:
                chance = expit(guess.log_odds + self._shift_with_findings)
                is_sure = chance >= MIN_CHANCE_WITH_FINDINGS
            else:
                chance = expit(guess.log_odds + self._shift_without)
                # No tag tells how it fares on wording that no tag has, such as another language.
                if scores.known_share[row] < MIN_KNOWN_SHARE:
                    chance *= scores.known_share[row]
                is_sure = chance >= MIN_CHANCE_WITHOUT
            chance = max(round(float(chance), 2), 0.01)
            if is_sure:
                evidence = _evidence(scores, row, guess.questions) or [(0, len(texts[row]))]
                suggestions.append(Suggestion(CLASSIFIER, guess.decision, evidence, chance))
            else:
                suggestions.append(Suggestion(CLASSIFIER, sureness=chance))
        return suggestions

    def _answers(self, decision: Decision) -> Floats:
        kind, findings = decision
        answers = np.full(FIRST_FINDING + len(self._keys), np.nan)
        answers[IS_POSITIVE] = bool(findings)
        answers[IS_AMBIGUOUS] = kind == Kind.AMBIGUOUS
        answers[FIRST_FINDING:] = [key in findings for key in self._keys]
        if findings:
            answers[IS_HEDGED] = PRESENT not in findings.values()
        elif kind != Kind.AMBIGUOUS:
            answers[IS_NEGATIVE] = kind == Kind.NEGATIVE
        return answers

    def _guesses(self, scores: Scores) -> list[_Guess]:
        return [self._guess(probabilities) for probabilities in scores.probabilities]

    def _guess(self, probabilities: Floats) -> _Guess:
        positive = probabilities[IS_POSITIVE]
        of_findings = probabilities[FIRST_FINDING:]
        found = np.flatnonzero(of_findings * positive >= MIN_FINDING_PROBABILITY).tolist()
        if found:
            certainty = UNCERTAIN if probabilities[IS_HEDGED] > 0.5 else PRESENT
            decision = Decision(Kind.POSITIVE, {self._keys[each]: certainty for each in found})
            questions = [FIRST_FINDING + each for each in found]
            own = positive * of_findings[found].prod() * (1 - np.delete(of_findings, found)).prod()
        elif probabilities[IS_AMBIGUOUS] > 0.5:
            decision, questions = Decision(Kind.AMBIGUOUS, {}), [IS_AMBIGUOUS]
            own = probabilities[IS_AMBIGUOUS] * (1 - positive)
        else:
            kind = Kind.NEGATIVE if probabilities[IS_NEGATIVE] > 0.5 else Kind.NEUTRAL
            decision, questions = Decision(kind, {}), []
            own = (1 - positive) * (1 - of_findings.max()) * (1 - probabilities[IS_AMBIGUOUS])
        return _Guess(decision, questions, logit(min(max(own, 1e-4), 1 - 1e-4)))


def _agree(guessed: Decision, tagged: Decision) -> bool:
    same_findings = guessed.findings.keys() == tagged.findings.keys()
    return same_findings and (guessed.kind == Kind.AMBIGUOUS) == (tagged.kind == Kind.AMBIGUOUS)


def _shift(trials: list[tuple[_Guess, bool]]) -> float:
    """What to add to the log odds, so that they expect as many right guesses as there were.

    The slope is left alone. The queue picks the hardest sentences for tagging, and a slope that is
    fitted to those comes out too flat for the rest.
    """
    # One right and one wrong guess at even odds keep a short run of luck from giving certainty.
    log_odds = np.array([0, 0, *(guess.log_odds for guess, _ in trials)])
    rights = 1 + sum(was_right for _, was_right in trials)
    return brentq(lambda shift: expit(log_odds + shift).sum() - rights, -30, 30)


def _evidence(scores: Scores, row: int, questions: list[int]) -> list[Span]:
    """The words that speak most for each question, or with none, against there being a finding."""
    words = {term: span for term, span in scores.terms[row].items() if " " not in term}
    weights = np.array([scores.weights[word] for word in words])
    for_it = weights[:, questions] if questions else -weights[:, [IS_POSITIVE]]
    is_strong = (for_it > 0) & (for_it >= EVIDENCE_SHARE * for_it.max(axis=0))
    return sorted(compress(words.values(), is_strong.any(axis=1)))
