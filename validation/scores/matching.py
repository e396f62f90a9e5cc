"""Which findings a table's columns stand for, and the model that they make together."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from pydantic import BaseModel

from accounts.models import Dataset
from common.refusal import Refusal
from corpus.formats.tables import squash
from curation.language.terms import parse_terms
from curation.language.words import words_of
from curation.ontology.findings import Ontology
from validation.scores.choices import EVERY_COLUMN, Choices
from validation.scores.findings import ModelFinding, Scale
from validation.scores.score_files import Floats

# As in "prob_Edema", "Edema (%)" and "edemaScore".
AFFIX = r"prob(?:ability|a|s)?|scores?|logits?|conf(?:idence)?|pred(?:iction|icted)?|output"
PREFIX = re.compile(rf"^(?:{AFFIX}|(?:p|ai|y|model)(?![^\W_]))[\W_]*", re.IGNORECASE)
SUFFIX = re.compile(rf"[\W_]*(?:{AFFIX}|(?<![^\W_])(?:p|ai))[\W_]*$", re.IGNORECASE)
STATED = "stated by the model's maker"
ANSWERED = "the model's own, since it answers yes or no"
NAMES_SHOWN = 50


class ColumnFacts(BaseModel):
    name: str
    scored: int  # exams
    lowest: float | None
    highest: float | None
    is_yes_or_no: bool
    keys: list[str] = []  # the findings that its name suggests
    is_guess: bool = False  # by a synonym, and not by the finding's own name

    @classmethod
    def of(cls, name: str, scores: Floats) -> "ColumnFacts":
        known = scores[~np.isnan(scores)]
        return cls(
            name=name,
            scored=len(known),
            lowest=known.min() if len(known) else None,
            highest=known.max() if len(known) else None,
            is_yes_or_no=bool(len(known) and ((known == 0) | (known == 1)).all()),
        )

    @property
    def is_within_0_and_1(self) -> bool:
        return (self.lowest or 0) >= 0 and (self.highest or 0) <= 1


class FindingNames:
    """The findings that a model can be tested on: those in use, and any that a label set has."""

    def __init__(self, dataset: Dataset) -> None:
        ontology = Ontology(dataset)
        sets = dataset.label_sets.values_list("findings", flat=True)
        labelled = {finding["key"] for findings in sets for finding in findings}
        offered = [each for each in ontology.findings if each.is_live or each.key in labelled]
        self.names = {finding.key: finding.name for finding in offered}
        self._by_name = {squash(finding.key): finding.key for finding in offered}
        self._by_name |= {squash(finding.name): finding.key for finding in offered}
        self._by_synonym: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for finding in ontology.live:
            for term in parse_terms(finding.terms):
                for phrase in () if term.places or term.excludes else term.phrases:
                    self._by_synonym[phrase].add(finding.key)

    def key_of(self, typed: str) -> str:
        if key := typed if typed in self.names else self._by_name.get(squash(typed)):
            return key
        raise Refusal(f"This dataset has no finding {typed[:80]!r}. {self.choose_from}")

    @property
    def choose_from(self) -> str:
        return f"Choose from: {', '.join(list(self.names.values())[:NAMES_SHOWN])}."

    def suggest(self, columns: Sequence[ColumnFacts]) -> None:
        """Of several columns for one finding the best is taken: another may hold its labels."""
        rivals = defaultdict(list)
        for column in columns:
            name = column.name[:200]
            bare = SUFFIX.sub("", PREFIX.sub("", name))
            named = self._by_name.get(squash(name)) or self._by_name.get(squash(bare))
            synonyms = self._by_synonym.get(tuple(words_of(bare.replace("_", " ").lower())), ())
            key = named or (next(iter(synonyms)) if len(synonyms) == 1 else None)
            if key:
                merit = (column.scored > 0, bool(named), not column.is_yes_or_no, bare != name)
                rivals[key].append((merit, column))
        for key, own in rivals.items():
            (_, is_named, *_), best = max(own, key=lambda rival: rival[0])
            best.keys, best.is_guess = [key], not is_named


def model_findings(
    columns: Sequence[ColumnFacts], choices: Choices, names: FindingNames
) -> list[ModelFinding]:
    """Columns that stand for the same findings are one, with the highest of their scores."""
    given = {_column_named(name, columns).name: own for name, own in choices.findings.items()}
    chosen = {name: tuple(sorted(set(map(names.key_of, own)))) for name, own in given.items()}
    groups = defaultdict(list)
    for column in columns:
        suggested = () if tuple(column.keys) in chosen.values() else tuple(column.keys)
        if keys := chosen.get(column.name, suggested):
            groups[keys].append(column)
    if not any(column.scored for own in groups.values() for column in own):
        raise Refusal(
            "No column with scores stands for a finding of this dataset. Name the columns after "
            f"findings, or match them (--column NAME=FINDING). {names.choose_from}"
        )
    used = [column for own in groups.values() for column in own]
    are_probabilities = all(column.is_within_0_and_1 for column in used)
    scale = (
        Scale.PROBABILITY if are_probabilities and not choices.not_probabilities else Scale.SCORE
    )
    findings = [
        ModelFinding(
            keys=list(keys),
            name=" or ".join(names.names[key] for key in keys),
            scale=Scale.YES_NO if all(column.is_yes_or_no for column in own) else scale,
            columns=[column.name for column in own],
        )
        for keys, own in groups.items()
    ]
    stated = thresholds_by_key(findings, choices.thresholds)
    for finding in findings:
        # A rare finding may happen to get only 0 and 1, out of 100.
        if scale == Scale.SCORE and stated.get(finding.key, 1) > 1:
            finding.scale = scale
        set_threshold(finding, stated.get(finding.key), STATED)
    return findings


def thresholds_by_key(
    findings: Sequence[ModelFinding], typed: Mapping[str, float]
) -> dict[str, float]:
    """`typed` names each by a column, or by a finding's name or key."""
    keys = {squash(name): each.key for each in findings for name in (each.key, each.name)}
    keys |= {squash(name): each.key for each in findings for name in each.columns}
    stated: dict[str, float] = {}
    for name, threshold in typed.items():
        if name == EVERY_COLUMN:
            continue
        if squash(name) not in keys:
            raise Refusal(f"A threshold is given for {name[:80]!r}, which stands for no finding.")
        if stated.setdefault(keys[squash(name)], threshold) != threshold:
            raise Refusal(f"Two thresholds are given for the finding of {name[:80]!r}.")
    if EVERY_COLUMN in typed:
        return {finding.key: typed[EVERY_COLUMN] for finding in findings} | stated
    return stated


def set_threshold(finding: ModelFinding, threshold: float | None, basis: str) -> None:
    if threshold is not None and not math.isfinite(threshold):
        raise Refusal(f"The threshold for {finding.name} is not a number.")
    if finding.scale == Scale.YES_NO:
        threshold, basis = 0.5, ANSWERED
    elif finding.scale == Scale.PROBABILITY and not 0 <= (threshold or 0) <= 1:
        raise Refusal(
            f"The scores for {finding.name} lie between 0 and 1, and the threshold "
            f"{threshold:g} does not. Write it on the same scale, such as 0.35 for 35%."
        )
    finding.threshold = threshold
    finding.threshold_basis = "" if threshold is None else basis


def _column_named(name: str, columns: Sequence[ColumnFacts]) -> ColumnFacts:
    for column in columns:
        if squash(column.name) == squash(name):
            return column
    listed = ", ".join(column.name[:80] for column in columns[:NAMES_SHOWN])
    raise Refusal(f"The table has no scores under {name[:80]!r}. It has: {listed}.")
