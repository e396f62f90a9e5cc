"""Which items of STARD-AI (Sounderajah et al., Nature Medicine 2025) a report covers.

The numbers are the guideline's. The short names are our own, and do not replace its wording.
"""

from typing import NamedTuple

from review.models import Study
from review.report.facts import Facts

COVERED, IN_PART, FOR_AUTHORS = "covered", "in part", "left to the authors"


class Item(NamedTuple):
    number: str
    name: str
    where: str = ""  # in the report
    to_add: str = ""  # by the authors, if the report has only some of it

    @property
    def status(self) -> str:
        if not self.where:
            return FOR_AUTHORS
        return IN_PART if self.to_add else COVERED


def checklist(facts: Facts) -> list[Item]:
    items = [*_front(facts), *_tests(facts), *_analysis(facts), *_results(facts), *_back(facts)]
    return [item if item.where else item._replace(to_add="") for item in items]


def _front(facts: Facts) -> list[Item]:
    study = facts.study
    aims = "Methods: Endpoints" if study.primary_endpoint else ""
    chosen = "how the list was chosen" if study.listed else ""
    return [
        Item("1", "Title names AI and accuracy"),
        Item("2", "Abstract"),
        Item("3", "Background and intended use"),
        Item("4", "Aims and hypotheses", aims, "the clinical question"),
        Item("5", "Planned before or after the data", "Methods: Protocol", "why it was gathered"),
        Item("6", "Ethics approval"),
        Item("7", "Who and what was eligible", "Methods: Cases", "what got into the dataset"),
        Item("8", "How candidates were found", "Methods: Cases", "why the exams were made"),
        Item("9", "Setting and dates", _if_dated(facts), "the sites and the setting"),
        Item("10", "Kind of series", "Methods: Cases", chosen),
        Item("11", "Where the data came from"),
        Item("12", "Who labelled the data", _reference(study), "who labelled the training data"),
        Item("13", "Devices and software"),
        Item("14", "Acquisition and preprocessing"),
    ]


def _tests(facts: Facts) -> list[Item]:
    study = facts.study
    reference = _reference(study)
    uploaded = Study.Reference.UPLOADED in facts.reference_sources
    by_panel = study.reference == Study.Reference.PANEL
    developed = "Methods: Model" if study.run else ""
    described = all(
        reader.specialty and reader.years_of_experience is not None
        for reader in facts.answers.readers
    )
    return [
        Item("15a", "The test", "Methods: Model, Reading", "the model's design and the displays"),
        Item("15b", "How the model was made", developed, "its recipe and earlier evaluations"),
        Item("15c", "The test's thresholds", "Methods: Model, Reading"),
        Item(
            "15d",
            "Intended users",
            "Methods: Readers" if described else "",
            "who is meant to use the model",
        ),
        Item("16a", "The reference", reference, "how the upload was made" if uploaded else ""),
        Item("16b", "Why that reference"),
        Item("16c", "The reference's categories", reference, "the criteria for each finding"),
        Item("17a", "What the readers were shown", "Methods: Reading"),
        Item("17b", "What the reference's makers were shown", reference if by_panel else ""),
    ]


def _analysis(facts: Facts) -> list[Item]:
    statistics = "Methods: Statistical analysis"
    return [
        Item("18", "Statistical methods", statistics),
        Item("19", "Unclear answers", statistics),
        Item("20", "Missing answers", statistics),
        Item("21", "Variation in accuracy", _accuracy(facts), "any subgroups of patients"),
        Item("22", "Study size", "Methods: Endpoints" if facts.study.sizing else ""),
        Item("23", "Errors, bias and fairness"),
    ]


def _results(facts: Facts) -> list[Item]:
    return [
        Item("24", "Flow diagram", "Flow of cases"),
        Item("25", "The cases' characteristics", "Cases", "clinical details, and the training set"),
        Item("26a", "Severity among positives"),
        Item("26b", "Other diagnoses among negatives"),
        Item("27", "Time from test to reference"),
        Item("28", "Likeness to the intended population", "Cases", "the prevalence in practice"),
        Item("29", "Likeness to the training data"),
        Item("30", "Answers against the reference", _accuracy(facts)),
        Item("31", "Accuracy with intervals", _accuracy(facts)),
        Item("32", "Harms"),
    ]


def _back(facts: Facts) -> list[Item]:
    has_cautions = facts.deviations or (facts.protocol and facts.protocol.cautions)
    cautions = "Cautions and deviations" if has_cautions else ""
    return [
        Item("33", "Limitations", cautions, "their weight, and any others"),
        Item("34", "What it means for practice"),
        Item("35", "Ethics and fairness in use"),
        Item("36", "Registration"),
        Item("37", "The protocol", "protocol.json" if facts.protocol else "", "where to get it"),
        Item("38", "Funding"),
        Item("39", "Commercial interests"),
        Item("40a", "Data and code", "data/ratings.csv", "where to get them, and on what terms"),
        Item("40b", "Outputs kept for audit", "data/ratings.csv", "who may see them"),
    ]


def _reference(study: Study) -> str:
    return "Methods: Reference standard" if study.reference else ""


def _accuracy(facts: Facts) -> str:
    return "Each reader against the reference" if facts.study.reference else ""


def _if_dated(facts: Facts) -> str:
    return "Cases" if any(case.exam.date for case in facts.answers.cases) else ""
