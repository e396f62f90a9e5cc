"""All that the report rests on, read once. Its results know readers only by their numbers."""

from dataclasses import dataclass

from accounts.models import User
from common.refusal import Refusal
from corpus.embargoes import withheld_splits
from curation.cohorts.members import REMOVED
from curation.cohorts.summaries import Step
from review import tables
from review.analysis import AnalysedStudy
from review.answer_sheets import StudyAnswers, answers_of, reader_label
from review.counts import CaseCounts, case_counts
from review.models import Assignment, Deviation, Study
from review.panels import PanelSummary, panel_summary
from review.protocols import Protocol, protocol_of
from review.references import reference_sources
from review.results import EndpointResult, QuestionResult
from review.sittings import washouts
from review.study_figures import endpoints_in


@dataclass(frozen=True)
class Facts:
    study: Study
    label: str  # its title, which says if its readers or data are made up
    results: list[QuestionResult]
    endpoints: list[EndpointResult]
    answers: StudyAnswers
    counts: CaseCounts
    cohort_steps: list[Step]
    protocol: Protocol | None
    deviations: list[Deviation]
    panel: PanelSummary | None
    reference_sources: dict[str, int]
    washouts: dict[Assignment, float]  # in days
    versions: dict[str, str]

    @property
    def entries(self) -> list[tables.Entry]:
        return [tables.Entry(result, self.study, self.label) for result in self.results]

    @property
    def patients(self) -> int:
        return len({case.exam.patient_id for case in self.answers.cases})


def facts_of(study: Study, by: User) -> Facts:
    results = [_with_numbers(result) for result in tables.current_results(study, by)]
    counts = case_counts(study)
    if not results or counts is None:
        raise Refusal("This study has no results to report.")
    analysis = study.job.result_as(AnalysedStudy) if study.job else None
    label = tables.study_label(study)
    if study.dataset.is_synthetic:
        label += " (synthetic data)"
    return Facts(
        study=study,
        label=label,
        results=results,
        endpoints=endpoints_in(results),
        answers=answers_of(study),
        counts=counts,
        cohort_steps=_cohort_steps(study, by),
        protocol=protocol_of(study),
        deviations=list(study.deviations.all()),
        panel=panel_summary(study),
        reference_sources=reference_sources(study),
        washouts=washouts(study),
        versions=analysis.versions if analysis else {},
    )


def _cohort_steps(study: Study, by: User) -> list[Step]:
    """They count every split, so a blinded reader gets none."""
    if study.cohort is None or withheld_splits(by, study.dataset):
        return []
    return [step for step in study.cohort.flow if step.text != REMOVED]


def _with_numbers(result: QuestionResult) -> QuestionResult:
    labels = {name: reader_label(column) for column, (name, _) in enumerate(result.reader_aar)}
    result.reader_aar = [(labels[name], rate) for name, rate in result.reader_aar]
    for pair in result.pairs:
        pair.first, pair.second = labels[pair.first], labels[pair.second]
    for rows in (result.accuracy, result.aided_accuracy, result.repeats):
        for row in rows or []:
            row.reader = labels.get(row.reader, row.reader)
    if result.aid and result.aid.mrmc:
        result.aid.mrmc.readers = [labels.get(name, name) for name in result.aid.mrmc.readers]
    return result
