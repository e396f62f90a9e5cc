"""Multi-reader multi-case analysis: Obuchowski-Rockette, with Hillis' degrees of freedom.
Readers and cases are both random.

The analysis of variance of the readings' figures is written with projections, so that one formula
serves every design. When each reader has every treatment, its error term is the textbook's
MS(T*R) + R * max(Cov2 - Cov3, 0).
"""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, computed_field, model_validator
from scipy import special  # scipy.stats would add 45 MB to the web process

from common.refusal import Refusal
from ml.roc import Floats
from review.stats.readings import (
    DELONG,
    JACKKNIFE,  # noqa: F401
    NEGLIGIBLE,
    Endpoint,
    Ratings,
    Readings,
    classes_of,
    measure,
)

MOST_NAMED = 5
FEW_READERS = 3
FEW_CASES = 50
FEW_OF_A_CLASS = 10
ENDLESS_DF = 1e12  # stands for infinite degrees of freedom


class Estimate(BaseModel):
    """A treatment's mean over readers. Its 95% interval rests on that treatment's ratings alone."""

    value: float
    se: float | None = None
    df: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None


class Pair(BaseModel):
    first: str
    second: str
    difference: float
    se: float
    ci_low: float | None = None
    ci_high: float | None = None
    p: float | None = None  # not corrected for the other pairs


class Mrmc(BaseModel):
    """The difference is the first treatment minus the second. F, df and p test them all."""

    endpoint: Endpoint = Endpoint.AUC
    treatments: list[str]
    readers: list[str] = []
    estimates: list[Estimate]  # by treatment
    by_reader: list[list[float | None]]  # readers x treatments
    cases: int
    positives: int | None = None
    cases_left_out: int
    ratings: int | None = None
    design: str = "fully crossed"
    covariance: str  # the one that was used
    difference: float
    se: float
    f: float | None = None
    df: float | None = None  # None with a p means infinite
    p: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    pairs: list[Pair] = []
    notes: list[str] = []

    @model_validator(mode="before")
    @classmethod
    def _read_what_0_1_0_stored(cls, stored: Any) -> Any:
        if isinstance(stored, dict) and "estimates" not in stored:
            estimates = [Estimate(value=value) for value in stored["auc"]]
            return stored | {"estimates": estimates, "by_reader": stored["reader_auc"]}
        return stored

    @computed_field  # type: ignore[prop-decorator]
    @property
    def auc(self) -> list[float] | None:
        is_auc = self.endpoint == Endpoint.AUC
        return [each.value for each in self.estimates] if is_auc else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def reader_auc(self) -> list[Any] | None:
        return self.by_reader if self.endpoint == Endpoint.AUC else None

    @property
    def reader_count(self) -> int:
        return sum(any(figure is not None for figure in own) for own in self.by_reader)

    @property
    def is_small(self) -> bool:
        """Whether the test's approximations are in doubt."""
        positives = self.cases // 2 if self.positives is None else self.positives
        classes = classes_of(np.arange(self.cases) < positives, self.endpoint)
        return bool(
            self.reader_count < FEW_READERS
            or self.cases < FEW_CASES
            or min(cases.sum() for cases in classes) < FEW_OF_A_CLASS
        )


class Anova(NamedTuple):
    """Linear maps of the readings' figures."""

    means: Floats  # treatments x readings
    between: Floats  # the projection on what is tested
    between_df: int
    residual: Floats  # the projection on what neither treatments nor readers explain
    residual_df: int


class Error(NamedTuple):
    """The two parts of the F test's denominator."""

    from_readers: float
    from_cases: float  # as estimated, so it can be below zero
    residual_df: int

    @property
    def total(self) -> float:
        return self.from_readers + max(self.from_cases, 0)

    @property
    def df(self) -> float | None:
        """Hillis'. None is infinite."""
        if self.from_readers <= NEGLIGIBLE:
            return None
        return (self.total / self.from_readers) ** 2 * self.residual_df

    def reach(self, se: float) -> float:
        """Half the width of a 95% interval."""
        return float(special.stdtrit(self.df or ENDLESS_DF, 0.975)) * se


def analyse_mrmc(
    ratings: Ratings, covariance: str = DELONG, endpoint: Endpoint = Endpoint.AUC
) -> Mrmc:
    readings = measure(ratings, endpoint, covariance)
    anova = anova_of(readings.usable)
    error = _error(anova, readings.figures, readings.covariances)
    pairs = [
        _pair(ratings.treatments, first, second, anova, readings.figures, error)
        for first, second in itertools.combinations(range(len(ratings.treatments)), 2)
    ]
    by_reader = np.full(readings.usable.shape, None)
    by_reader[readings.usable] = readings.figures
    counted = readings.rated.any(axis=0)
    result = Mrmc(
        endpoint=endpoint,
        treatments=ratings.treatments,
        readers=ratings.readers,
        estimates=[
            _estimate(readings, treatment, float(mean), endpoint)
            for treatment, mean in enumerate((anova.means @ readings.figures).round(12))
        ],
        by_reader=by_reader.T.tolist(),
        cases=int(counted.sum()),
        positives=int((counted & ratings.truth).sum()),
        cases_left_out=int((~counted).sum()),
        ratings=int(readings.rated.sum()),
        design=_design(~np.isnan(ratings.values) & readings.usable[:, :, None]),
        covariance=readings.covariance,
        difference=pairs[0].difference,
        se=pairs[0].se,
        ci_low=pairs[0].ci_low,
        ci_high=pairs[0].ci_high,
        pairs=pairs,
        notes=_notes(ratings, readings, endpoint, error),
    )
    if error.total >= NEGLIGIBLE:
        between = np.sum((anova.between @ readings.figures) ** 2) / anova.between_df
        result.f = float(between / error.total)
        result.df = error.df
        result.p = float(special.fdtrc(anova.between_df, error.df or ENDLESS_DF, result.f))
    return result


def anova_of(usable: NDArray[np.bool_]) -> Anova:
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
        between_df=len(usable) - 1,
        residual=np.eye(len(effects)) - fitted,
        residual_df=len(effects) - rank,
    )


def _error(anova: Anova, figures: Floats, covariances: Floats) -> Error:
    weights = anova.between / anova.between_df - anova.residual / anova.residual_df
    return Error(
        from_readers=float(np.sum((anova.residual @ figures) ** 2) / anova.residual_df),
        from_cases=float(np.sum(covariances * weights)),
        residual_df=anova.residual_df,
    )


def _pair(
    treatments: Sequence[str], first: int, second: int, anova: Anova, figures: Floats, error: Error
) -> Pair:
    contrast = anova.means[first] - anova.means[second]
    pair = Pair(
        first=treatments[first],
        second=treatments[second],
        difference=round(float(contrast @ figures), 12) + 0.0,
        se=round(float(np.sqrt(error.total * contrast @ contrast)), 12),
    )
    if error.total >= NEGLIGIBLE:
        pair.ci_low = pair.difference - error.reach(pair.se)
        pair.ci_high = pair.difference + error.reach(pair.se)
        pair.p = float(2 * special.stdtr(error.df or ENDLESS_DF, -abs(pair.difference) / pair.se))
    return pair


def _estimate(readings: Readings, treatment: int, value: float, endpoint: Endpoint) -> Estimate:
    """Hillis' interval for one treatment, whose error term is MS(R) + R * max(Cov2, 0)."""
    own = np.nonzero(readings.usable)[0] == treatment
    readers = int(own.sum())
    if readers < 2:
        return Estimate(value=value)
    mean = np.full((readers, readers), 1 / readers)
    anova = Anova(mean[:1], mean, 1, np.eye(readers) - mean, readers - 1)
    error = _error(anova, readings.figures[own], readings.covariances[np.ix_(own, own)])
    if error.total < NEGLIGIBLE:
        return Estimate(value=value)
    se = float(np.sqrt(error.total / readers))
    highest = np.inf if endpoint == Endpoint.TIME else 1
    low, high = np.clip([value - error.reach(se), value + error.reach(se)], 0, highest)
    return Estimate(value=value, se=se, df=error.df, ci_low=low, ci_high=high)


def _notes(ratings: Ratings, readings: Readings, endpoint: Endpoint, error: Error) -> list[str]:
    notes = []
    unusable = ~np.isnan(ratings.values).all(axis=2) & ~readings.usable
    if short := [
        f"{ratings.readers[reader]} under {ratings.treatments[treatment]}"
        for treatment, reader in np.argwhere(unusable)
    ]:
        notes.append(f"Left out, for lack of {endpoint.needs}: {_some(short)}.")
    treatments_read = readings.usable.sum(axis=0)
    lacking = (treatments_read > 0) & (treatments_read < len(ratings.treatments))
    if lacking.any() and treatments_read.max() > 1:
        names = _some(list(itertools.compress(ratings.readers, lacking)))
        notes.append(
            f"Not every reader has every treatment ({names}). Treatments are compared within "
            "readers, and their means are adjusted to match."
        )
    if readings.why_other:
        notes.append(readings.why_other)
    if error.from_cases < -1e-12:
        notes.append(
            "The variance that comes from the choice of cases was estimated below zero, as "
            "happens by chance when it is small. It was taken as zero."
        )
    if error.total < NEGLIGIBLE:
        notes.append("There is no test: the difference varies with neither reader nor case.")
    elif error.df is None:
        notes.append("Every reader shows the same difference, so df is infinite.")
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
