"""What a draw can be stratified by, and each exam's stratum."""

import numpy as np

from accounts.models import Dataset
from common.refusal import Refusal
from corpus.attributes import attribute_names, attribute_values
from corpus.exam_facts import NO_AGE, PROJECTIONS, SEXES, facts_of, views_of
from corpus.links import Ids, places_in
from curation.labels.label_files import LabelFiles
from curation.labels.naming import current_label_set
from ml.manifest import MASKED
from review.models import Study

BUILT_IN = {
    "sex": "Sex",
    "age": "Age",
    "view": "View (AP or PA)",
    "year": "Year",
    "label": "Label of the primary finding",
}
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


def strata_of(study: Study, exam_ids: Ids) -> list[str]:
    """`exam_ids` ascend. Exams without a value make a stratum of their own."""
    if not study.stratify_by:
        return [""] * len(exam_ids)
    return [value[:LONGEST_NAME] or UNKNOWN for value in _values(study, exam_ids)]


def _values(study: Study, exam_ids: Ids) -> list[str]:
    stratify_by = study.stratify_by
    if stratify_by == "label":
        return _labels(study, exam_ids)
    if stratify_by.startswith(ATTRIBUTE):
        name = stratify_by.removeprefix(ATTRIBUTE)
        return list(attribute_values(study.dataset, name, exam_ids).texts())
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


def _labels(study: Study, exam_ids: Ids) -> list[str]:
    """From the cohort's label set, or else the current one. It serves exams without reports."""
    label_set = (study.cohort and study.cohort.label_set) or current_label_set(study.dataset)
    keys = [each["key"] for each in label_set.findings] if label_set else []
    finding = study.primary_finding
    if not (label_set and finding and finding.key in keys):
        raise Refusal(
            f"No label set in use has labels for {finding}, so the cases cannot be stratified by "
            "them. Build or import one, or stratify by something else."
        )
    files = LabelFiles.load(label_set.folder)
    places, found = places_in(files.exam_ids[files.included], exam_ids)
    labels = np.full(len(exam_ids), MASKED)
    labels[found] = files.labels[files.included, keys.index(finding.key)][places]
    names = {1: f"positive in label set {label_set.pk}", 0: f"negative in label set {label_set.pk}"}
    return [names.get(label, "") for label in labels.tolist()]
