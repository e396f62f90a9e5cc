"""The report's tables of cases and of readers. Each begins with its header."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from review.answer_sheets import reader_label
from review.report.facts import Facts
from review.results import AIDED, UNAIDED
from review.strata import SEX_NAMES, stratifier_name

UNKNOWN = "not recorded"


def case_rows(facts: Facts) -> Iterator[list[str]]:
    cases = facts.answers.cases
    exams = [case.exam for case in cases]

    def part(count: int) -> str:
        return f"{count:,} ({count / len(cases):.0%})"

    def shares(name: str, values: Sequence[str]) -> Iterator[list[str]]:
        for value, count in sorted(Counter(values).items()):
            yield [f"{name}: {value}", part(count)]

    yield ["Characteristic", "Cases"]
    yield ["Exams", f"{len(cases):,}"]
    yield ["Patients", f"{facts.patients:,}"]
    ages = [exam.age for exam in exams if exam.age is not None]
    if ages:
        low, median, high = np.quantile(ages, [0.25, 0.5, 0.75])
        yield ["Age in years, median (quartiles)", f"{median:g} ({low:g} to {high:g})"]
    if len(ages) < len(cases):
        yield [f"Age: {UNKNOWN}", part(len(cases) - len(ages))]
    yield from shares("Sex", [SEX_NAMES.get(exam.sex, UNKNOWN) for exam in exams])
    yield from shares("Frontal view", [case.frontal.projection or UNKNOWN for case in cases])
    yield ["With a lateral view", part(sum(case.lateral is not None for case in cases))]
    if years := [exam.date.year for exam in exams if exam.date]:
        yield ["Years of the exams", range_text(years)]
    yield from shares("Pool", [case.pool for case in cases])
    if facts.study.stratify_by:
        name = f"{stratifier_name(facts.study.stratify_by)}, as a stratum"
        yield from shares(name, [case.stratum for case in cases])
    for sheet in facts.answers.sheets:
        name = sheet.question.name[0].upper() + sheet.question.name[1:]
        yield [f"{name}: present by the report", part(int((sheet.report == 1).sum()))]
        if facts.study.reference:
            yield [f"{name}: present by the reference", part(int((sheet.truth == 1).sum()))]
            yield [f"{name}: absent by the reference", part(int((sheet.truth == 0).sum()))]
            if lacking := int(np.isnan(sheet.truth).sum()):
                yield [f"{name}: no reference", part(lacking)]


def reader_rows(facts: Facts) -> Iterator[list[str]]:
    rows = [_reader_cells(facts, column) for column in range(len(facts.answers.readers))]
    filled = [name for name in rows[0] if any(row[name] for row in rows)]
    yield filled
    for row in rows:
        yield [row[name] for name in filled]


def range_text(values: Sequence[float]) -> str:
    low, high = min(values), max(values)
    return f"{low:g}" if low == high else f"{low:g} to {high:g}"


def _reader_cells(facts: Facts, column: int) -> dict[str, str]:
    """By heading. A column that is empty for every reader is left out."""
    answers = facts.answers
    reader = answers.readers[column]
    years, washout = reader.years_of_experience, facts.washouts.get(reader)
    cells = {
        "Reader": reader_label(column),
        "Specialty": reader.get_specialty_display() or UNKNOWN,
        "Years of experience": UNKNOWN if years is None else str(years),
        "Group": str(reader.group) if facts.study.groups > 1 else "",
        "First sitting": {True: AIDED, False: UNAIDED, None: ""}[reader.aided_first],
        "Washout in days": "" if washout is None else f"{washout:.1f}",
    }
    for treatment, seconds in answers.seconds.items():
        read = {
            grade.case_id
            for grade in answers.grades
            if grade.assignment_id == reader.pk and grade.aided == (treatment == AIDED)
        }
        timed = seconds[~np.isnan(seconds[:, column]), column]
        step = "second look" if facts.study.is_sequential and treatment == AIDED else treatment
        cells[f"Cases read, {treatment}"] = f"{len(read)} of {answers.assigned[:, column].sum()}"
        cells[f"Median seconds, {step}"] = f"{np.median(timed):.1f}" if len(timed) else ""
    remarks = {
        "simulated": reader.user.is_simulated,
        "not blind": reader.knew_pools,
        f"had met {reader.seen_before} of the cases": reader.seen_before,
        "replaced": reader.replaced_at,
        "did not sign off": not (reader.signed_off_at or reader.replaced_at),
    }
    cells["Remarks"] = "; ".join(remark for remark, applies in remarks.items() if applies)
    return cells
