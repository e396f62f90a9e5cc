"""Keeping one exam of each patient, and drawing a sample."""

from collections.abc import Iterator

import numpy as np

from corpus.exam_facts import ExamFacts
from curation.cohorts.conditions import Answers, Condition, Mask
from curation.cohorts.criteria import Criteria

PER_PATIENT_TEXTS = {
    "first": "Each patient's first exam of these",
    "latest": "Each patient's latest exam of these",
    "random": "One exam of each patient, at random",
}


def thinnings_of(criteria: Criteria) -> Iterator[Condition]:
    random = np.random.default_rng(criteria.seed)
    seed = f" (seed {criteria.seed})"
    if which := criteria.per_patient:
        text = PER_PATIENT_TEXTS[which] + seed * (which == "random")
        yield Condition(text, lambda exams: Answers(one_per_patient(exams, which, random)))
    if size := criteria.sample:
        text = f"A random sample of up to {size:,}{seed}"
        yield Condition(text, lambda exams: Answers(random.permutation(len(exams)) < size))


def one_per_patient(exams: ExamFacts, which: str, random: np.random.Generator) -> Mask:
    """An exam with a date goes before one without. On one day, the order of import decides."""
    if which == "random":
        order = random.permutation(len(exams))
    else:
        sign = 1 if which == "first" else -1
        undated = np.isnat(exams.dates)
        days = np.where(undated, 0, exams.dates.astype(np.int64))
        order = np.lexsort((sign * exams.ids, sign * days, undated))
    _, firsts = np.unique(exams.patients[order], return_index=True)
    chosen = np.zeros(len(exams), bool)
    chosen[order[firsts]] = True
    return chosen
