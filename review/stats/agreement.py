"""Agreement between readers, a report and a model on one finding.

Answers are 1, 0 or NaN (missing, or "cannot assess"). A case counts if at least two readers
answered it. Each rate is taken within a case, over the readers who answered it, and then
averaged over cases. With no answer missing, that is TextRay's average agreement rate (AAR).
"""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Answers = NDArray[np.floating]
RESAMPLES = 10_000
FEW_CASES = 50
FEW_READERS = 3


def agreement_row(
    readers: Answers,
    model: Answers | None = None,
    report: Answers | None = None,
    seed: int = 0,
    margin: float | None = None,
) -> dict[str, Any]:
    """A row of TextRay's Table 2, and more. `readers` is cases x readers."""
    present, absent = (readers == 1).sum(axis=1), (readers == 0).sum(axis=1)
    counted = present + absent >= 2
    present, absent = present[counted], absent[counted]
    answered = present + absent
    among_readers = (present * (present - 1) + absent * (absent - 1)) / (answered * (answered - 1))
    share = present / answered

    def with_readers(opinion: Answers | None) -> Answers:
        said = np.full(len(share), np.nan) if opinion is None else opinion[counted]
        return said * share + (1 - said) * (1 - share)

    differences = with_readers(model) - among_readers
    differences = differences[~np.isnan(differences)]
    low, high = bootstrap_interval(differences, seed)
    observed, prevalence = _mean(among_readers), _mean(share)
    by_chance = 2 * prevalence * (1 - prevalence) if prevalence is not None else 0.0
    row = {
        "cases": int(counted.sum()),
        "cases_left_out": int((~counted).sum()),
        "readers": int((~np.isnan(readers)).any(axis=0).sum()),
        "unanswered": int(np.isnan(readers).sum()),
        "readers_aar": observed,
        "report_aar": _mean(with_readers(report)),
        "model_aar": _mean(with_readers(model)),
        "constant_aar": None if prevalence is None else max(prevalence, 1 - prevalence),
        "constant_answer": "present" if prevalence and prevalence > 0.5 else "absent",
        "delta": _mean(differences),
        "ci_low": low,
        "ci_high": high,
        "fleiss_kappa": _beyond_chance(observed, 1 - by_chance),
        "gwet_ac1": _beyond_chance(observed, by_chance),
        "positive_agreement": _ratio(present @ (present - 1), present @ (answered - 1)),
        "negative_agreement": _ratio(absent @ (absent - 1), absent @ (answered - 1)),
    }
    return row | {"verdict": verdict(low, high, margin), "warnings": _warnings(row)}


def bootstrap_interval(values: Answers, seed: int) -> tuple[float | None, float | None]:
    """The 95% percentile interval of the mean, resampling cases.

    Cases with the same value are interchangeable, so a resample is one multinomial draw.
    """
    if len(values) < 2:
        return None, None
    distinct, counts = np.unique(values.round(12), return_counts=True)
    draws = np.random.default_rng(seed).multinomial(len(values), counts / len(values), RESAMPLES)
    low, high = np.quantile(draws @ distinct / len(values), [0.025, 0.975]).round(10)
    return float(low), float(high)


def verdict(low: float | None, high: float | None, margin: float | None) -> str:
    if low is None or high is None:
        return ""
    if low > 0:
        return "agrees more"
    words = "agrees less" if high < 0 else "no difference shown"
    if margin is None:
        return words
    outcome = "non-inferior" if low > -margin else "non-inferiority not shown"
    return f"{words}; {outcome} at a margin of {margin:g}"


def reader_rates(readers: Answers) -> list[float | None]:
    """TextRay's Table 4: each reader's agreement with the others."""
    alike = np.where(
        readers == 1, (readers == 1).sum(1, keepdims=True), (readers == 0).sum(1, keepdims=True)
    )
    others = (~np.isnan(readers)).sum(axis=1, keepdims=True) - 1
    rates = np.where(~np.isnan(readers) & (others > 0), (alike - 1) / np.maximum(others, 1), np.nan)
    return [_mean(column) for column in rates.T]


def pair_row(first: Answers, second: Answers) -> dict[str, Any]:
    """Two sets of answers, on the cases that both have."""
    both = ~np.isnan(first) & ~np.isnan(second)
    first, second = first[both], second[both]
    observed = _mean((first == second).astype(float))
    a, b = _mean(first) or 0.0, _mean(second) or 0.0
    kappa = _beyond_chance(observed, a * b + (1 - a) * (1 - b))
    return {"cases": int(both.sum()), "agreement": observed, "cohen_kappa": kappa}


def describe_finding(
    names: Sequence[str],
    readers: Answers,
    model: Answers | None,
    report: Answers | None,
    seed: int = 0,
    margin: float | None = None,
) -> dict[str, Any]:
    pairs = itertools.combinations(range(len(names)), 2)
    return agreement_row(readers, model, report, seed, margin) | {
        "reader_aar": [list(each) for each in zip(names, reader_rates(readers), strict=True)],
        "pairs": [
            {"first": names[a], "second": names[b], **pair_row(readers[:, a], readers[:, b])}
            for a, b in pairs
        ],
    }


def _warnings(row: dict[str, Any]) -> list[str]:
    if not row["cases"]:
        return ["Every rate is undefined: no case has answers from two readers."]
    reasons = {
        f"Only {row['cases']} cases: the interval is unreliable.": row["cases"] < FEW_CASES,
        "Only two readers: the average reader is a single pair.": row["readers"] < FEW_READERS,
        "Kappa is undefined: every answer was the same.": row["fleiss_kappa"] is None,
        "The report's rate is undefined: it gave no answers.": row["report_aar"] is None,
        "The model's rates are undefined: it gave no answers.": row["model_aar"] is None,
        f"Always answering {row['constant_answer']} does as well as the model, or better.": (
            row["model_aar"] is not None and row["constant_aar"] >= row["model_aar"] - 1e-12
        ),
    }
    return [warning for warning, holds in reasons.items() if holds]


def _mean(values: Answers) -> float | None:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else None


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _beyond_chance(observed: float | None, by_chance: float) -> float | None:
    return None if observed is None else _ratio(observed - by_chance, 1 - by_chance)
