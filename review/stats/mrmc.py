"""Multi-reader multi-case analysis of empirical AUCs: Obuchowski-Rockette, with Hillis' degrees
of freedom. Readers and cases are both random.

A *reading* is one reader's ratings under one treatment, and has one AUC. The analysis of variance
of those AUCs is written with projections, so that one formula serves every design. When each
reader has every treatment, its error term is the textbook's MS(T*R) + R * max(Cov2 - Cov3, 0).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy  # It loads `stats` on first use, so the web process stays small.
from numpy.typing import NDArray
from pydantic import BaseModel

from common.refusal import Refusal
from ml.roc import Floats, Truth, placements

DELONG = "delong"
JACKKNIFE = "jackknife"
COVARIANCES = (DELONG, JACKKNIFE)
NEGLIGIBLE = 1e-18  # a variance that is only rounding error
MOST_NAMED = 5


class Mrmc(BaseModel):
    """The difference is the first treatment minus the second. F, df and p test them all."""

    treatments: list[str]
    readers: list[str] = []
    auc: list[float]
    reader_auc: list[list[float | None]]  # readers x treatments
    cases: int
    cases_left_out: int
    ratings: int | None = None
    design: str = "fully crossed"
    covariance: str  # the one that was used
    difference: float
    se: float
    f: float | None = None
    df: float | None = None
    p: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    notes: list[str] = []


class Anova(NamedTuple):
    """Linear maps of the readings' AUCs."""

    means: Floats  # treatments x readings
    between: Floats  # the projection on differences between treatments
    residual: Floats  # the projection on what neither treatments nor readers explain
    residual_df: int


def analyse_mrmc(
    ratings: Floats,
    truth: Truth,
    treatments: Sequence[str],
    readers: Sequence[str],
    covariance: str = DELONG,
) -> Mrmc:
    """`ratings` is treatments x readers x cases, with NaN where there is none."""
    rated = ~np.isnan(ratings)
    usable = ((rated & truth).sum(axis=2) >= 2) & ((rated & ~truth).sum(axis=2) >= 2)
    _require_enough(usable, treatments)
    notes = _notes_on_readings(rated.sum(axis=2) > 0, usable, treatments, readers)

    counted = rated[usable].any(axis=0)
    readings = ratings[usable][:, counted]
    if covariance == DELONG and np.isnan(readings).any():
        covariance = JACKKNIFE
        notes.append(
            "DeLong's covariance needs the same cases in every reading, so the jackknife was used."
        )
    aucs, covariances = aucs_with_covariances(readings, truth[counted], covariance)
    anova = _anova(usable)

    treatment_df = len(treatments) - 1
    between_treatments = np.sum((anova.between @ aucs) ** 2) / treatment_df
    from_readers = np.sum((anova.residual @ aucs) ** 2) / anova.residual_df
    from_cases = np.sum(
        covariances * (anova.between / treatment_df - anova.residual / anova.residual_df)
    )
    if from_cases < -1e-12:
        notes.append(
            "The variance that comes from the choice of cases was estimated below zero, as "
            "happens by chance when it is small. It was taken as zero."
        )
    error = float(from_readers + max(from_cases, 0))

    contrast = anova.means[0] - anova.means[1]
    reader_auc = np.full(usable.shape, None)
    reader_auc[usable] = aucs
    result = Mrmc(
        treatments=list(treatments),
        readers=list(readers),
        auc=(anova.means @ aucs).round(12).tolist(),
        reader_auc=reader_auc.T.tolist(),
        cases=int(counted.sum()),
        cases_left_out=int((~counted).sum()),
        ratings=int(rated[usable].sum()),
        design=_design(rated & usable[:, :, None]),
        covariance=covariance,
        difference=round(float(contrast @ aucs), 12) + 0.0,
        se=round(float(np.sqrt(error * contrast @ contrast)), 12),
        notes=notes,
    )
    if error < NEGLIGIBLE:
        result.notes.append("There is no test: the difference varies with neither reader nor case.")
        return result

    result.f = float(between_treatments / error)
    if from_readers > NEGLIGIBLE:
        result.df = float((error / from_readers) ** 2 * anova.residual_df)
        result.p = float(scipy.stats.f.sf(result.f, treatment_df, result.df))
    else:
        result.p = float(scipy.stats.chi2.sf(result.f * treatment_df, treatment_df))
        result.notes.append("Every reader shows the same difference, so df is infinite.")
    reach = float(scipy.stats.t.ppf(0.975, result.df or np.inf)) * result.se
    result.ci_low = result.difference - reach
    result.ci_high = result.difference + reach
    return result


def aucs_with_covariances(readings: Floats, truth: Truth, method: str) -> tuple[Floats, Floats]:
    """`readings` is readings x cases. Two of them covary through the cases that they share."""
    aucs = np.empty(len(readings))
    influences = np.zeros(readings.shape)
    for row, ratings in enumerate(readings):
        rated = ~np.isnan(ratings)
        [positive], [negative] = placements(ratings[None, rated], truth[rated])
        aucs[row] = positive.mean()
        for cases, placed in ((rated & truth, positive), (rated & ~truth, negative)):
            count = len(placed)
            if method == JACKKNIFE:
                # Leaving out a case takes its placement out of the mean that is the AUC.
                scale = np.sqrt(1 - 1 / len(truth)) / (count - 1)
            else:
                scale = 1 / np.sqrt(count * (count - 1))
            influences[row, cases] = (placed - aucs[row]) * scale
    return aucs, influences @ influences.T


def _anova(usable: NDArray[np.bool_]) -> Anova:
    """`usable` is treatments x readers, and says which readings there are."""
    treatment_of, reader_of = np.nonzero(usable)
    by_treatment = np.eye(len(usable))[treatment_of]
    if usable.sum(axis=0).max() == 1:
        # With one treatment each, readers cannot be compared with themselves.
        by_reader = np.ones((len(reader_of), 1))
    else:
        by_reader = np.eye(usable.shape[1])[reader_of][:, usable.any(axis=0)]
    effects = np.hstack([by_treatment, by_reader])
    rank = int(np.linalg.matrix_rank(effects))
    if rank < effects.shape[1] - 1:
        raise Refusal(
            "The treatments cannot be compared: some share no reader with the others, so a "
            "difference between them could as well be one between their readers."
        )
    if rank == len(effects):
        raise Refusal(
            "The variation between readers cannot be estimated. That takes two readers who rated "
            "under the same two treatments or, if each has one treatment, two under the same one."
        )
    estimates = np.linalg.pinv(effects, 1e-10)
    fitted = effects @ estimates
    return Anova(
        means=estimates[: len(usable)] + estimates[len(usable) :].mean(axis=0),
        between=fitted - by_reader @ np.linalg.pinv(by_reader),
        residual=np.eye(len(effects)) - fitted,
        residual_df=len(effects) - rank,
    )


def _require_enough(usable: NDArray[np.bool_], treatments: Sequence[str]) -> None:
    if min(usable.shape) < 2:
        raise Refusal("The analysis needs at least two treatments and two readers.")
    for name, own in zip(treatments, usable, strict=True):
        if not own.any():
            raise Refusal(
                "The analysis needs readers who rated at least two positive and two negative "
                f"cases, and under the treatment “{name}” none did."
            )


def _notes_on_readings(
    begun: NDArray[np.bool_],
    usable: NDArray[np.bool_],
    treatments: Sequence[str],
    readers: Sequence[str],
) -> list[str]:
    notes = []
    if short := [f"{readers[r]} under {treatments[t]}" for t, r in np.argwhere(begun & ~usable)]:
        notes.append(f"Left out, with under two positive or two negative cases: {_some(short)}.")
    treatments_read = usable.sum(axis=0)
    lacking = np.flatnonzero((treatments_read > 0) & (treatments_read < len(treatments))).tolist()
    if lacking and treatments_read.max() > 1:
        notes.append(
            f"Not every reader has every treatment ({_some([readers[r] for r in lacking])}). "
            "Treatments are compared within readers, and their AUCs are adjusted to match."
        )
    return notes


def _some(names: Sequence[str]) -> str:
    named = ", ".join(names[:MOST_NAMED])
    return f"{named} and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else named


def _design(rated: NDArray[np.bool_]) -> str:
    """`rated` is treatments x readers x cases."""
    rated = rated[:, rated.any(axis=(0, 2))][:, :, rated.any(axis=(0, 1))]
    if rated.all():
        return "fully crossed"
    if rated.any(axis=2).sum(axis=0).max() == 1:
        return "readers nested in treatments"
    if rated.any(axis=0).sum(axis=0).max() == 1:
        return "cases nested in readers"
    if rated.any(axis=1).sum(axis=0).max() == 1:
        return "cases nested in treatments"
    cases_of_readers = rated.any(axis=0).astype(float)
    if not (cases_of_readers @ cases_of_readers.T).all():
        return "split-plot"
    return "crossed, with ratings missing"
