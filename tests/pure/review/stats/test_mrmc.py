import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from review.stats.mrmc import analyse_mrmc, aucs_with_covariances

TRUTH = np.arange(30) < 12


def rated(*shape):
    """With an effect of the case under each treatment, which all its readers share."""
    random = np.random.default_rng(1)
    shared = random.integers(0, 6, (shape[0], 1, len(TRUTH)))
    return (shared + random.integers(0, 3, (*shape, len(TRUTH))) + 2 * TRUTH).astype(float)


def area(ratings, truth=TRUTH):
    known = ~np.isnan(ratings)
    return roc_auc_score(truth[known], ratings[known])


def jackknifed(readings):
    cases = range(len(TRUTH))
    left_out = [[area(np.delete(r, i), np.delete(TRUTH, i)) for i in cases] for r in readings]
    return np.cov(left_out, bias=True) * (len(TRUTH) - 1)


def cov2_minus_cov3(readings, treatment, reader):
    matrix = jackknifed(readings)
    same_treatment = treatment[:, None] == treatment
    other_reader = reader[:, None] != reader
    return (
        matrix[same_treatment & other_reader].mean() - matrix[~same_treatment & other_reader].mean()
    )


def test_the_jackknife_equals_really_leaving_each_case_out_also_where_ratings_are_missing():
    [readings] = rated(1, 3)
    readings[0, [1, 20]] = readings[1, 25:] = np.nan
    aucs, covariances = aucs_with_covariances(readings, TRUTH, "jackknife")
    assert aucs == pytest.approx([area(each) for each in readings])
    assert covariances == pytest.approx(jackknifed(readings))


def test_three_treatments_are_tested_together_by_hillis_formula():
    ratings = rated(3, 3)
    aucs = np.apply_along_axis(area, 2, ratings)
    residuals = aucs - aucs.mean(0) - aucs.mean(1, keepdims=True) + aucs.mean()
    interaction = (residuals**2).sum() / 4
    error = interaction + 3 * cov2_minus_cov3(ratings.reshape(9, -1), *np.divmod(np.arange(9), 3))
    f, df = 3 * aucs.mean(1).var(ddof=1) / error, (error / interaction) ** 2 * 4
    result = analyse_mrmc(ratings, TRUTH, "xyz", "abc", "jackknife")
    assert (result.f, result.df, result.p) == pytest.approx((f, df, stats.f.sf(f, 2, df)))
    assert result.se == pytest.approx(np.sqrt(2 * error / 3))


def test_readers_with_one_treatment_each_are_compared_as_groups():
    readings = rated(2, 3).reshape(6, -1)
    treatment = np.arange(6) // 3
    ratings = np.full((2, 6, len(TRUTH)), np.nan)
    ratings[treatment, np.arange(6)] = readings
    aucs = np.array([area(each) for each in readings]).reshape(2, 3)
    within = aucs.var(axis=1, ddof=1).mean()
    error = within + 3 * cov2_minus_cov3(readings, treatment, np.arange(6))
    result = analyse_mrmc(ratings, TRUTH, "xy", "abcdef", "jackknife")
    assert result.design == "readers nested in treatments"
    assert result.auc == pytest.approx(aucs.mean(1))
    assert result.f == pytest.approx(3 * aucs.mean(1).var(ddof=1) / error)
    assert result.df == pytest.approx((error / within) ** 2 * 4)


def test_a_reader_who_lacks_a_treatment_does_not_move_the_difference_and_is_named():
    ratings = rated(2, 4)
    paired = analyse_mrmc(ratings[:, :3], TRUTH, "xy", "abc")
    ratings[1, 3, 1:] = np.nan
    result = analyse_mrmc(ratings, TRUTH, "xy", "abcd")
    assert (result.difference, result.p) == pytest.approx((paired.difference, paired.p))
    assert result.auc[0] == pytest.approx(np.mean([area(each) for each in ratings[0]]))
    assert result.reader_auc[3][1] is None
    assert "d under y" in result.notes[0]


def test_identical_treatments_give_no_test():
    result = analyse_mrmc(np.tile(rated(1, 2), (2, 1, 1)), TRUTH, "xy", "ab")
    assert (result.difference, result.p, result.ci_low) == (0, None, None)
    assert "no test" in result.notes[0]


def test_a_negative_variance_is_taken_as_zero_which_leaves_a_paired_t_test():
    [[first, second]] = rated(1, 2)
    third = rated(2, 1)[1, 0]
    ratings = np.array([[first, third], [third, second]])
    result = analyse_mrmc(ratings, TRUTH, "xy", "ab")
    assert "below zero" in result.notes[0]
    assert result.p == pytest.approx(stats.ttest_rel(*np.apply_along_axis(area, 2, ratings)).pvalue)


@pytest.mark.full
@pytest.mark.parametrize("groups", [1, 2])
def test_the_type_one_error_is_about_5_percent_in_a_roe_metz_simulation(groups):
    random = np.random.default_rng(groups)
    truth = np.arange(120) % 2 == 1
    unread = np.arange(6)[:, None] % groups != np.arange(120) // 2 % groups

    def effect(variance, *shape):
        return random.normal(0, np.sqrt(variance), shape)

    rejected = 0
    for _ in range(2000):
        by_truth = (effect(0.0055, 1, 6, 2) + effect(0.0055, 2, 6, 2))[:, :, truth.astype(int)]
        of_cases = effect(0.3, 120) + effect(0.3, 2, 1, 120) + effect(0.2, 6, 120)
        ratings = 1.5 * truth + by_truth + of_cases + effect(0.2, 2, 6, 120)
        ratings[:, unread] = np.nan
        rejected += analyse_mrmc(ratings, truth, "xy", "abcdef").p < 0.05
    assert 0.035 <= rejected / 2000 <= 0.065
