"""Multi-reader multi-case analysis of empirical AUCs: Obuchowski-Rockette, with Hillis' degrees
of freedom. Readers and cases are both random."""

from typing import Any

import numpy as np
import scipy  # It loads `stats` on first use, which the web process never makes.

from common.refusal import Refusal
from ml.roc import Floats, Truth, delong, placements

COVARIANCES = ("delong", "jackknife")


def analyse_mrmc(ratings: Floats, truth: Truth, covariance: str = "delong") -> dict[str, Any]:
    """`ratings` is treatments x readers x cases. The difference is the first minus the second."""
    treatments, readers, cases = ratings.shape
    if treatments < 2 or readers < 2:
        raise Refusal("The analysis needs at least two treatments and two readers.")
    flat = ratings.reshape(-1, cases)
    areas = delong(flat, truth)
    if areas is None or areas.covariance is None:
        raise Refusal(
            "The analysis needs at least two positive and two negative cases that all rated."
        )
    matrix = areas.covariance if covariance == "delong" else _jackknife(flat, truth)
    aucs = areas.values.reshape(treatments, readers)

    treatment, reader = np.divmod(np.arange(len(flat)), readers)
    same_treatment, same_reader = treatment[:, None] == treatment, reader[:, None] == reader
    cov2, cov3 = (
        matrix[same_treatment & ~same_reader].mean(),
        matrix[~same_treatment & ~same_reader].mean(),
    )
    means = aucs.mean(axis=1)
    residuals = aucs - means[:, None] - aucs.mean(axis=0) + aucs.mean()
    interaction_df = (treatments - 1) * (readers - 1)
    interaction = (residuals**2).sum() / interaction_df
    error = interaction + readers * max(cov2 - cov3, 0)

    difference, se = float(means[0] - means[1]), float(np.sqrt(2 * error / readers))
    result = {
        "auc": means.tolist(),
        "reader_auc": aucs.T.tolist(),
        "cases": cases,
        "covariance": covariance,
        "difference": difference,
        "se": se,
    } | dict.fromkeys(["f", "df", "p", "ci_low", "ci_high"])
    if error > 1e-20:
        f = float(readers * means.var(ddof=1) / error)
        # With no interaction at all the degrees of freedom are infinite: a normal test.
        df = float(error**2 / interaction**2 * interaction_df) if interaction > 1e-20 else None
        reach = float(scipy.stats.t.ppf(0.975, df or np.inf)) * se
        p = (
            scipy.stats.f.sf(f, treatments - 1, df)
            if df
            else scipy.stats.chi2.sf(f * (treatments - 1), treatments - 1)
        )
        result |= {
            "f": f,
            "df": df,
            "p": float(p),
            "ci_low": difference - reach,
            "ci_high": difference + reach,
        }
    return result


def _jackknife(ratings: Floats, truth: Truth) -> Floats:
    """Leaving out one case takes its placement out of the mean that is the AUC."""
    left_out = np.hstack(
        [
            (own.sum(axis=1, keepdims=True) - own) / (own.shape[1] - 1)
            for own in placements(ratings, truth)
        ]
    )
    return np.cov(left_out, bias=True) * (len(truth) - 1)
