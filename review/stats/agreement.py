"""Agreement between readers, a report and a model on one finding.

Answers are 1, 0 or NaN (missing, or "cannot assess"). A case counts if at least two readers
answered it, and so did the model if there is one. Each rate is taken within a case, over the
readers who answered it, and then averaged over cases. With no answer missing, that is TextRay's
average agreement rate (AAR).
"""

import itertools
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, model_validator

from review.stats.verdicts import FEW_CASES, NO_VERDICT, verdict, why_no_verdict

Answers = NDArray[np.floating]
RESAMPLES = 10_000
FEW_READERS = 3


class Agreement(BaseModel):
    """A row of TextRay's Table 2, and more. A figure that is undefined is None."""

    cases: int
    cases_left_out: int
    readers: int
    unanswered: int
    readers_aar: float | None
    report_aar: float | None
    model_aar: float | None
    constant_aar: float | None
    constant_answer: str
    delta: float | None
    ci_low: float | None
    ci_high: float | None
    p: float | None = None  # of `delta`, from the same resamples as its interval
    fleiss_kappa: float | None
    gwet_ac1: float | None
    positive_agreement: float | None
    negative_agreement: float | None
    verdict: str
    warnings: list[str]

    @model_validator(mode="after")
    def _claim_only_what_the_data_bear(self) -> Self:
        """It runs whenever a row is made or read, so it also corrects those that 0.1.0 stored."""
        if self.model_aar is None or self.delta is None or self.readers_aar is None:
            return self
        if abs(self.model_aar - self.delta - self.readers_aar) > 1e-9:
            self.readers_aar = self.model_aar - self.delta
            self.verdict = f"{NO_VERDICT}: the model left cases blank, so upload the file again"
            self.warnings.append(
                "The model's and the readers' rates are for the cases that the model answered. "
                "The other figures were computed by an earlier Readroom, on all cases."
            )
        elif self.ci_low is not None and self.ci_high is not None and self.constant_aar:
            width = self.ci_high - self.ci_low
            if reason := why_no_verdict(self.cases, self.constant_aar, self.constant_answer, width):
                self.verdict = f"{NO_VERDICT}: {reason}"
        return self


class SharedCases(BaseModel):
    """Two sets of answers, on the cases that both have."""

    cases: int
    agreement: float | None
    cohen_kappa: float | None


class ReaderPair(SharedCases):
    first: str
    second: str


class FindingAgreement(Agreement):
    finding: str
    reader_aar: list[tuple[str, float | None]]  # TextRay's Table 4
    pairs: list[ReaderPair]


def counted_cases(readers: Answers, model: Answers | None) -> NDArray[np.bool_]:
    """The cases that every figure of a row rests on. `readers` is cases x readers."""
    counted = (~np.isnan(readers)).sum(axis=1) >= 2
    if model is None or np.isnan(model[counted]).all():
        return counted
    return counted & ~np.isnan(model)


def agreement_row(
    readers: Answers,
    model: Answers | None = None,
    report: Answers | None = None,
    seed: int = 0,
    margin: float | None = None,
) -> Agreement:
    counted = counted_cases(readers, model)
    present = (readers[counted] == 1).sum(axis=1)
    absent = (readers[counted] == 0).sum(axis=1)
    answered = present + absent
    among_readers = (present * (present - 1) + absent * (absent - 1)) / (answered * (answered - 1))
    share = present / answered

    def with_readers(answers: Answers | None) -> Answers:
        said = np.full(len(share), np.nan) if answers is None else answers[counted]
        return said * share + (1 - said) * (1 - share)

    differences = with_readers(model) - among_readers
    differences = differences[~np.isnan(differences)]
    low, high, p = bootstrap(differences, seed)
    observed = _mean(among_readers)
    prevalence = _mean(share) or 0.0
    by_chance = 2 * prevalence * (1 - prevalence)
    row = Agreement(
        cases=int(counted.sum()),
        cases_left_out=int((~counted).sum()),
        readers=int((~np.isnan(readers)).any(axis=0).sum()),
        unanswered=int(np.isnan(readers).sum()),
        readers_aar=observed,
        report_aar=_mean(with_readers(report)),
        model_aar=_mean(with_readers(model)),
        constant_aar=max(prevalence, 1 - prevalence) if counted.any() else None,
        constant_answer="present" if prevalence > 0.5 else "absent",
        delta=_mean(differences),
        ci_low=low,
        ci_high=high,
        p=p,
        fleiss_kappa=_beyond_chance(observed, 1 - by_chance),
        gwet_ac1=_beyond_chance(observed, by_chance),
        positive_agreement=_ratio(present @ (present - 1), present @ (answered - 1)),
        negative_agreement=_ratio(absent @ (absent - 1), absent @ (answered - 1)),
        verdict=verdict(low, high, margin),
        warnings=[],
    )
    row.warnings = _warnings(row, most_readers=int(answered.max(initial=0)))

    if without_model := int(counted_cases(readers, None).sum()) - row.cases:
        row.warnings.append(
            f"The model left {without_model} of {row.cases + without_model} cases blank. "
            f"Every figure is for the other {row.cases}."
        )
    reported = ~np.isnan(with_readers(report))
    if reported.any() and not reported.all():
        row.warnings.append(
            f"The report's rate is for the {reported.sum()} of {row.cases} cases that it answered. "
            f"On those, the average radiologist's is {among_readers[reported].mean():.3f}."
        )
    return row


def bootstrap(values: Answers, seed: int) -> tuple[float | None, float | None, float | None]:
    """The 95% percentile interval of the mean, and the two-sided p for a mean of 0.

    Cases with the same value are interchangeable, so a resample is one multinomial draw.
    """
    if len(values) < 2:
        return None, None, None
    distinct, counts = np.unique(values.round(12), return_counts=True)
    draws = np.random.default_rng(seed).multinomial(len(values), counts / len(values), RESAMPLES)
    means = draws @ distinct / len(values)
    low, high = np.quantile(means, [0.025, 0.975]).round(10)
    beyond = int(min((means < 1e-10).sum(), (means > -1e-10).sum()))
    return float(low), float(high), min(2 * (beyond + 1) / (RESAMPLES + 1), 1)


def reader_rates(readers: Answers) -> list[float | None]:
    """TextRay's Table 4: each reader's agreement with the others."""
    alike = np.where(
        readers == 1, (readers == 1).sum(1, keepdims=True), (readers == 0).sum(1, keepdims=True)
    )
    others = (~np.isnan(readers)).sum(axis=1, keepdims=True) - 1
    rates = np.where(~np.isnan(readers) & (others > 0), (alike - 1) / np.maximum(others, 1), np.nan)
    return [_mean(column) for column in rates.T]


def compare_answers(first: Answers, second: Answers) -> SharedCases:
    both = ~np.isnan(first) & ~np.isnan(second)
    observed = _mean((first[both] == second[both]).astype(float))
    first_share = _mean(first[both]) or 0.0
    second_share = _mean(second[both]) or 0.0
    by_chance = first_share * second_share + (1 - first_share) * (1 - second_share)
    return SharedCases(
        cases=int(both.sum()), agreement=observed, cohen_kappa=_beyond_chance(observed, by_chance)
    )


def describe_finding(
    finding: str,
    names: Sequence[str],
    readers: Answers,
    model: Answers | None,
    report: Answers | None,
    seed: int = 0,
    margin: float | None = None,
) -> FindingAgreement:
    counted = readers[counted_cases(readers, model)]
    pairs = []
    for first, second in itertools.combinations(range(len(names)), 2):
        shared = compare_answers(counted[:, first], counted[:, second])
        pairs.append(ReaderPair(first=names[first], second=names[second], **dict(shared)))
    return FindingAgreement(
        finding=finding,
        reader_aar=list(zip(names, reader_rates(counted), strict=True)),
        pairs=pairs,
        **dict(agreement_row(readers, model, report, seed, margin)),
    )


def _warnings(row: Agreement, most_readers: int) -> list[str]:
    """`most_readers` is the most who answered any one case."""
    if row.constant_aar is None:
        return ["Every rate is undefined: no case has answers from two readers."]
    warnings = []
    if row.cases < FEW_CASES:
        cases = "one case" if row.cases == 1 else f"{row.cases} cases"
        warnings.append(f"Only {cases}: the interval is unreliable.")
    if most_readers < FEW_READERS:
        warnings.append("Only two readers: the average reader is a single pair.")
    if row.fleiss_kappa is None:
        warnings.append("Kappa is undefined: every answer was the same.")
    if row.report_aar is None:
        warnings.append("The report's rate is undefined: it gave no answers.")
    if row.model_aar is None:
        warnings.append("The model's rates are undefined: it gave no answers.")
    elif row.constant_aar >= row.model_aar - 1e-12:
        warnings.append(
            f"Always answering {row.constant_answer} does as well as the model, or better."
        )
    return warnings


def _mean(values: Answers) -> float | None:
    known = values[~np.isnan(values)]
    # Rounding, and adding 0, keep a difference of nothing from reading as -0.000.
    return round(float(known.mean()), 15) + 0.0 if len(known) else None


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _beyond_chance(observed: float | None, by_chance: float) -> float | None:
    return None if observed is None else _ratio(observed - by_chance, 1 - by_chance)
