"""What a draw can be stratified by, and each exam's stratum."""

import numpy as np

from accounts.models import Dataset
from corpus.attributes import attribute_names, attribute_values
from corpus.exam_facts import NO_AGE, PROJECTIONS, SEXES, facts_of, views_of
from corpus.links import Ids

BUILT_IN = {"sex": "Sex", "age": "Age", "view": "View (AP or PA)", "year": "Year"}
ATTRIBUTE = "attribute:"
UNKNOWN = "unknown"
SEX_NAMES = {"F": "female", "M": "male", "O": "other"}
AGE_BANDS = {0: "0 to 17", 18: "18 to 39", 40: "40 to 59", 60: "60 to 79", 80: "80 or older"}
LONGEST_NAME = 200


def stratifiers(dataset: Dataset) -> list[str]:
    return [*BUILT_IN, *(ATTRIBUTE + name for name in attribute_names(dataset))]


def stratifier_name(stratify_by: str) -> str:
    own = stratify_by.removeprefix(ATTRIBUTE).replace("_", " ").capitalize()
    return BUILT_IN.get(stratify_by, own)


def strata_of(dataset: Dataset, stratify_by: str, exam_ids: Ids) -> list[str]:
    """`exam_ids` ascend. Exams without a value make a stratum of their own."""
    if not stratify_by:
        return [""] * len(exam_ids)
    return [value[:LONGEST_NAME] or UNKNOWN for value in _values(dataset, stratify_by, exam_ids)]


def _values(dataset: Dataset, stratify_by: str, exam_ids: Ids) -> list[str]:
    if stratify_by.startswith(ATTRIBUTE):
        name = stratify_by.removeprefix(ATTRIBUTE)
        return list(attribute_values(dataset, name, exam_ids).texts())
    if stratify_by == "view":
        return [PROJECTIONS[place] for place in views_of(exam_ids).projections]
    facts = facts_of(exam_ids)
    if stratify_by == "sex":
        return [SEX_NAMES.get(SEXES[place], "") for place in facts.sexes]
    if stratify_by == "year":
        years = np.datetime_as_string(facts.dates, "Y").tolist()
        return ["" if year == "NaT" else year for year in years]
    names = np.array(list(AGE_BANDS.values()), object)
    bands = names[np.searchsorted(list(AGE_BANDS), facts.ages, side="right") - 1]
    return list(np.where(facts.ages == NO_AGE, "", bands))
