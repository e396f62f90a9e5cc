"""Each criterion as a condition: its words for the flow, and which exams meet it."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from accounts.models import Dataset
from common.bulk import Among
from corpus.attribute_text import number_in
from corpus.attributes import UNKNOWN, attribute_values, spoken
from corpus.exam_facts import NO_AGE, PROJECTIONS, SEXES, ExamFacts, in_batches, views_of
from corpus.links import SPLITS, places_in
from corpus.models import Report
from curation.cohorts.criteria import AttributeCriterion, Criteria
from curation.labels.label_files import LabelFiles
from curation.labels.label_policy import INCLUDED, Outcome
from curation.models import LabelSet
from ml.manifest import MASKED

Mask = NDArray[np.bool_]
REPORTS_AT_ONCE = 10_000
SEX_NAMES = {"F": "female", "M": "male", "O": "other", "": "unknown"}
FRONTAL_TEXTS = {
    "any": "With a frontal image",
    "PA": "With a PA frontal image",
    "AP": "With an AP frontal image",
    "none": "Without a frontal image",
}
LATERAL_TEXTS = {"any": "With a lateral image", "none": "Without a lateral image"}
LABELS_TEXTS = {"any": "Labelled", "normal": "Normal", "abnormal": "Abnormal"}
OUTCOMES = {
    "any": INCLUDED,
    "normal": (Outcome.NORMAL,),
    "abnormal": (Outcome.ABNORMAL, Outcome.ABNORMAL_IN_PART),
}


class Answers(NamedTuple):
    met: Mask
    unknown: Mask | bool = False  # It counts only where the condition is not met.


class Condition(NamedTuple):
    text: str
    ask: Callable[[ExamFacts], Answers]


def conditions_of(
    dataset: Dataset, criteria: Criteria, label_set: LabelSet | None
) -> Iterator[Condition]:
    """In the flow's order. Words come last, since reading reports takes longest."""
    yield from _of_exam(criteria)
    yield from (_of_attribute(dataset, each) for each in criteria.attributes)
    if criteria.frontal:
        yield Condition(FRONTAL_TEXTS[criteria.frontal], lambda e: _frontal(e, criteria.frontal))
    if criteria.lateral:
        wanted = criteria.lateral == "any"
        text = LATERAL_TEXTS[criteria.lateral]
        yield Condition(text, lambda exams: Answers(views_of(exams.ids).has_lateral == wanted))
    if label_set:
        yield from _of_labels(criteria, label_set)
    if criteria.any_words:
        yield _of_words("The report says", criteria.any_words, "or", any)
    if criteria.all_words:
        yield _of_words("The report says", criteria.all_words, "and", all)
    if criteria.no_words:
        yield _of_words("The report does not say", criteria.no_words, "or", lambda s: not any(s))


def _of_exam(criteria: Criteria) -> Iterator[Condition]:
    def by_date(exams: ExamFacts) -> Answers:
        first = np.datetime64(criteria.date_from or "0001-01-01")
        last = np.datetime64(criteria.date_to or "9999-12-31")
        return Answers((exams.dates >= first) & (exams.dates <= last), np.isnat(exams.dates))

    def by_age(exams: ExamFacts) -> Answers:
        youngest = criteria.age_from or 0
        oldest = math.inf if criteria.age_to is None else criteria.age_to
        return Answers((exams.ages >= youngest) & (exams.ages <= oldest), exams.ages == NO_AGE)

    def by_sex(exams: ExamFacts) -> Answers:
        wanted = [SEXES.index(sex) for sex in criteria.sexes]
        return Answers(np.isin(exams.sexes, wanted), exams.sexes == SEXES.index(""))

    def by_split(exams: ExamFacts) -> Answers:
        return Answers(np.isin(exams.splits, [SPLITS.index(split) for split in criteria.splits]))

    if criteria.splits:
        yield Condition(f"In the {_joined(criteria.splits, 'or')} split", by_split)
    if dates := _range(criteria.date_from, criteria.date_to, "or later", "or earlier"):
        yield Condition(f"Taken {dates}", by_date)
    if ages := _range(criteria.age_from, criteria.age_to, "or older", "or younger"):
        yield Condition(f"Aged {ages}", by_age)
    if criteria.sexes:
        names = [SEX_NAMES[sex] for sex in criteria.sexes]
        yield Condition(f"Sex is {_joined(names, 'or')}", by_sex)


def _of_attribute(dataset: Dataset, criterion: AttributeCriterion) -> Condition:
    one_of = {_plain(value) for value in criterion.one_of}
    none_of = {_plain(value) for value in criterion.none_of}
    least, most = criterion.at_least, criterion.at_most
    numbers = _range(_short(least), _short(most), "or more", "or less")

    def fits(value: str) -> bool:
        if _plain(value) in none_of or (one_of and _plain(value) not in one_of):
            return False
        number = number_in(value)
        return (least is None or number >= least) and (most is None or number <= most)

    def ask(exams: ExamFacts) -> Answers:
        column = attribute_values(dataset, criterion.name, exams.ids)
        met = np.array([*map(fits, column.values), False])[column.codes]
        return Answers(met, column.codes == UNKNOWN)

    parts = [_joined(criterion.one_of, "or"), numbers]
    if none_of:
        parts.append(f"not {_joined(criterion.none_of, 'or')}")
    said = ", and ".join(part for part in parts if part)
    return Condition(f"{spoken(criterion.name)} is {said}", ask)


def _frontal(exams: ExamFacts, wanted: str) -> Answers:
    views = views_of(exams.ids)
    if wanted in ("any", "none"):
        return Answers(views.has_frontal == (wanted == "any"))
    unstated = views.has_frontal & (views.projections == PROJECTIONS.index(""))
    return Answers(views.projections == PROJECTIONS.index(wanted), unstated)


def _of_labels(criteria: Criteria, label_set: LabelSet) -> Iterator[Condition]:
    files = LabelFiles.load(label_set.folder)
    keys = [finding["key"] for finding in label_set.findings]
    where = f"in label set {label_set.pk}"

    def by_outcome(exams: ExamFacts) -> Answers:
        rows, is_known = places_in(files.exam_ids, exams.ids)
        outcomes = np.full(len(exams), Outcome.NOT_LISTED, np.int8)
        outcomes[is_known] = files.outcomes[rows]
        met = np.isin(outcomes, OUTCOMES[criteria.labels])
        is_told = np.isin(outcomes, OUTCOMES["normal"] + OUTCOMES["abnormal"])
        return Answers(met, criteria.labels != "any" and ~is_told)

    def by_findings(word: str, wanted: list[str], label: int, every: bool) -> Condition:
        columns = [keys.index(key) for key in wanted]

        def ask(exams: ExamFacts) -> Answers:
            rows, is_known = places_in(files.exam_ids, exams.ids)
            labels = np.full((len(exams), len(columns)), MASKED, np.int8)
            labels[is_known] = files.labels[:, columns][rows]
            labels[np.flatnonzero(is_known)[~files.included[rows]]] = MASKED
            if every:
                return Answers((labels == label).all(1), ~(labels == 1 - label).any(1))
            return Answers((labels == label).any(1), (labels == MASKED).any(1))

        names = [label_set.findings[column]["name"] for column in columns]
        link = "and" if every and label else "or"
        return Condition(f"{word} {_joined(names, link)} {where}", ask)

    if criteria.labels:
        yield Condition(f"{LABELS_TEXTS[criteria.labels]} {where}", by_outcome)
    if criteria.any_findings:
        yield by_findings("With", criteria.any_findings, label=1, every=False)
    if criteria.all_findings:
        yield by_findings("With", criteria.all_findings, label=1, every=True)
    if criteria.no_findings:
        yield by_findings("Without", criteria.no_findings, label=0, every=True)


def _of_words(
    start: str, phrases: list[str], link: str, combine: Callable[[Iterator[bool]], bool]
) -> Condition:
    """In Python, since SQLite and PostgreSQL differ on letter case and on words' ends."""
    searches = [_search_for(phrase) for phrase in phrases]

    def ask(exams: ExamFacts) -> Answers:
        met, unknown = np.zeros(len(exams), bool), np.ones(len(exams), bool)
        for batch in in_batches(exams.ids, REPORTS_AT_ONCE):
            reports = Report.objects.filter(Among("exam", batch), is_current=True)
            texts = {exam: text.casefold() for exam, text in reports.values_list("exam", "text")}
            rows = np.searchsorted(exams.ids, np.array(list(texts), np.int64))
            met[rows] = [combine(says(text) for says in searches) for text in texts.values()]
            unknown[rows] = False
        return Answers(met, unknown)

    return Condition(f"{start} {_joined([f'“{phrase}”' for phrase in phrases], link)}", ask)


def _search_for(phrase: str) -> Callable[[str], bool]:
    """A * counts only at a word's end, so that no pattern can take long."""
    words = [word for word in phrase.casefold().split() if word.strip("*")]
    stems = [word.rstrip("*") for word in words]
    parts = [
        re.escape(stem) + r"\w*" if word.endswith("*") else re.escape(stem)
        for stem, word in zip(stems, words, strict=True)
    ]
    pattern = re.compile(r"(?<!\w)" + r"\s+".join(parts) + r"(?!\w)")
    longest = max(stems, key=len)  # Looking for it first is several times quicker.
    return lambda text: longest in text and pattern.search(text) is not None


def _plain(value: str) -> str:
    return " ".join(value.casefold().split())


def _short(number: float | None) -> str | None:
    return None if number is None else f"{number:.10g}"


def _range(first: object, last: object, upwards: str, downwards: str) -> str:
    if first is not None and last is not None:
        return f"{first} to {last}"
    if first is not None:
        return f"{first} {upwards}"
    return "" if last is None else f"{last} {downwards}"


def _joined(words: Sequence[str], link: str) -> str:
    return f" {link} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
