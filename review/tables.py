"""Results as rows, for pages and CSV files."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from accounts.models import Dataset, User
from common.refusal import Refusal
from review.blinding import require_results, studies_with_results
from review.models import Study
from review.results import QuestionResult
from review.statements import outcome
from review.stats.accuracy import Accuracy
from review.stats.agreement import Agreement, FindingAgreement
from review.stats.mrmc import Mrmc
from review.study_figures import endpoints_in

Cells = list[object]
Rows = Iterator[Cells]
SIMULATED = "(simulated readers)"


@dataclass(frozen=True)
class Entry:
    """One finding's result, with the study that it is from unless it is from a file."""

    result: FindingAgreement
    study: Study | None = None
    study_label: str = ""


class Table(NamedTuple):
    columns: str
    rows_of: Callable[[FindingAgreement], Rows]


def results_of(study: Study, by: User) -> list[QuestionResult]:
    require_results(by, study)
    return [QuestionResult.model_validate(stored) for stored in study.results]


def current_results(study: Study, by: User) -> list[QuestionResult]:
    """Refuses those that a later change to the study has overtaken."""
    results = results_of(study, by)
    if study.job and not study.is_up_to_date:
        raise Refusal(f"The analysis, job {study.job_id}, is {study.job.state}.")
    return results


def study_label(study: Study) -> str:
    label = study.title
    if study.has_simulated_readers and SIMULATED not in label:
        label += f" {SIMULATED}"
    if not study.is_up_to_date:
        label += " (out of date)"
    return label


def study_entries(study: Study, by: User) -> list[Entry]:
    label = study_label(study)
    return [Entry(result, study, label) for result in results_of(study, by)]


def dataset_entries(dataset: Dataset, by: User) -> list[Entry]:
    studies = studies_with_results(by, dataset)
    return [entry for study in studies for entry in study_entries(study, by)]


def tables_context(entries: Sequence[Entry]) -> dict[str, object]:
    """For tables.html. TextRay's Table 4 has a column per reader, blank where they did not read."""
    readers = sorted({name for entry in entries for name, _ in entry.result.reader_aar})
    by_reader = []
    for entry in entries:
        rates = dict(entry.result.reader_aar)
        by_reader.append((entry, [rates.get(name, "") for name in readers]))
    return {
        "entries": entries,
        "readers": readers,
        "by_reader": by_reader,
        "tables": {
            name
            for name, table in TABLES.items()
            if any(next(table.rows_of(entry.result), None) for entry in entries)
        },
        "has_intervals": any(entry.result.ci_low is not None for entry in entries),
    }


def table_rows(entries: Sequence[Entry], name: str) -> Rows:
    yield ["study", "finding", *TABLES[name].columns.split()]
    for entry in entries:
        for cells in TABLES[name].rows_of(entry.result):
            yield [entry.study_label, entry.result.finding, *cells]


def file_mrmc_rows(result: Mrmc) -> Rows:
    """A row for each treatment. Its first columns are those of a study's table of that name."""
    yield [*next(table_rows([], "mrmc")), "endpoint", "estimate", "estimate_low", "estimate_high"]
    for row, own in zip(_treatment_rows(result), result.estimates, strict=True):
        yield ["", "", *row, result.endpoint.value, own.value, own.ci_low, own.ci_high]


def _against_readers(row: Agreement) -> Cells:
    return [row.model_aar, row.constant_aar, row.delta, row.ci_low, row.ci_high, row.verdict]


def _mrmc_test(mrmc: Mrmc) -> Cells:
    return [mrmc.difference, mrmc.se, mrmc.ci_low, mrmc.ci_high, mrmc.f, mrmc.df, mrmc.p]


def _treatment_rows(mrmc: Mrmc) -> Rows:
    for number, treatment in enumerate(mrmc.treatments):
        auc = mrmc.auc[number] if mrmc.auc else None
        yield [treatment, auc, mrmc.cases, *_mrmc_test(mrmc), mrmc.covariance]


def _agreement_rows(result: FindingAgreement) -> Rows:
    counts: Cells = [None, None, None, result.unanswered]
    threshold: Cells = [None, None]
    correction: Cells = [None, None]
    if isinstance(result, QuestionResult):
        correction = [result.standing, result.p_holm]
        counts = [result.positive, result.other, result.cannot_assess, result.missing]
        threshold = [result.threshold, result.threshold_basis]
    yield [
        result.cases,
        *counts,
        result.report_aar,
        result.readers_aar,
        *_against_readers(result),
        *threshold,
        result.fleiss_kappa,
        result.gwet_ac1,
        result.positive_agreement,
        result.negative_agreement,
        result.cases_left_out,
        " ".join(result.warnings),
        result.p,
        *correction,
    ]


def _reader_rows(result: FindingAgreement) -> Rows:
    for name, rate in result.reader_aar:
        yield [name, rate]


def _pair_rows(result: FindingAgreement) -> Rows:
    for pair in result.pairs:
        yield [pair.first, pair.second, pair.cases, pair.agreement, pair.cohen_kappa]


def _repeat_rows(result: FindingAgreement) -> Rows:
    if isinstance(result, QuestionResult):
        for row in result.repeats:
            yield [row.reader, row.cases, row.agreement, row.cohen_kappa]


def _accuracy_cells(row: Accuracy) -> Cells:
    return [
        row.reader,
        row.sensitivity,
        row.sensitivity_cases,
        row.specificity,
        row.specificity_cases,
    ]


def _accuracy_rows(result: FindingAgreement) -> Rows:
    if isinstance(result, QuestionResult):
        yield from map(_accuracy_cells, result.accuracy or [])


def _aided_accuracy_rows(result: FindingAgreement) -> Rows:
    if isinstance(result, QuestionResult):
        yield from map(_accuracy_cells, result.aided_accuracy or [])


def _endpoint_rows(result: FindingAgreement) -> Rows:
    if not isinstance(result, QuestionResult):
        return
    for row in endpoints_in([result]):
        if mrmc := row.mrmc:
            test = row.non_inferiority
            yield [
                *(row.endpoint, row.comparison, row.model, row.standing),
                *(end for own in mrmc.estimates for end in (own.value, own.ci_low, own.ci_high)),
                *_mrmc_test(mrmc),
                *(row.p_holm, test and test.margin, test and test.p, outcome(row)),
                *(mrmc.reader_count, mrmc.cases, mrmc.design, mrmc.covariance),
                " ".join(mrmc.notes),
            ]


def _post_hoc_rows(result: FindingAgreement) -> Rows:
    if isinstance(result, QuestionResult):
        for row in result.post_hoc:
            threshold = [row.threshold, row.threshold_basis]
            yield [row.run, row.cases, *_against_readers(row), *threshold, row.readers_aar]


def _mrmc_rows(result: FindingAgreement) -> Rows:
    if isinstance(result, QuestionResult) and result.aid and result.aid.mrmc:
        yield from _treatment_rows(result.aid.mrmc)


def _aid_rows(result: FindingAgreement) -> Rows:
    if isinstance(result, QuestionResult) and (aid := result.aid):
        changes = [aid.answers, aid.changed, aid.better, aid.worse]
        if aid.mrmc:
            yield [*changes, *(aid.mrmc.auc or []), *_mrmc_test(aid.mrmc)]
        else:
            blanks = [None for _ in AID_TEST.split()]
            yield [*changes, *blanks]


AGAINST_READERS = "model_aar constant_aar delta ci_low ci_high verdict threshold threshold_basis"
MRMC_TEST = "difference se ci_low ci_high f df p"
AID_TEST = f"aided_auc unaided_auc {MRMC_TEST}"
ACCURACY = "reader sensitivity sensitivity_cases specificity specificity_cases"
TABLES = {
    "agreement": Table(
        f"cases positive other cannot_assess missing report_aar readers_aar {AGAINST_READERS} "
        "fleiss_kappa gwet_ac1 positive_agreement negative_agreement cases_left_out warnings "
        "p standing p_holm",
        _agreement_rows,
    ),
    "readers": Table("reader aar", _reader_rows),
    "pairs": Table("first second cases agreement cohen_kappa", _pair_rows),
    "repeats": Table("reader cases agreement cohen_kappa", _repeat_rows),
    "accuracy": Table(ACCURACY, _accuracy_rows),
    "aided_accuracy": Table(ACCURACY, _aided_accuracy_rows),
    "endpoints": Table(
        "endpoint comparison model standing first first_low first_high second second_low "
        f"second_high {MRMC_TEST} p_holm margin p_non_inferiority outcome readers cases design "
        "covariance notes",
        _endpoint_rows,
    ),
    "post_hoc": Table(f"run cases {AGAINST_READERS} readers_aar", _post_hoc_rows),
    "mrmc": Table(f"treatment auc cases {MRMC_TEST} covariance", _mrmc_rows),
    "aid": Table(f"answers changed better worse {AID_TEST}", _aid_rows),
}
