import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from review.stats.mrmc import Mrmc, analyse_mrmc
from review.stats.readings import Endpoint, Ratings, with_covariances

TRUTH = np.arange(30) < 12


def analyse(values, truth, treatments, readers, *options):
    return analyse_mrmc(Ratings(values, truth, list(treatments), list(readers)), *options)


def rated(*shape):
    """With an effect of the case under each treatment, which all its readers share."""
    random = np.random.default_rng(1)
    shared = random.integers(0, 6, (shape[0], 1, len(TRUTH)))
    return (shared + random.integers(0, 3, (*shape, len(TRUTH))) + 2 * TRUTH).astype(float)


def area(ratings, truth=TRUTH):
    known = ~np.isnan(ratings)
    return roc_auc_score(truth[known], ratings[known])


def jackknifed(readings, figure=area):
    cases = range(len(TRUTH))
    left_out = [[figure(np.delete(r, i), np.delete(TRUTH, i)) for i in cases] for r in readings]
    return np.cov(left_out, bias=True) * (len(TRUTH) - 1)


def cov2_minus_cov3(readings, treatment, reader, figure=area):
    matrix = jackknifed(readings, figure)
    same_treatment = treatment[:, None] == treatment
    other_reader = reader[:, None] != reader
    return (
        matrix[same_treatment & other_reader].mean() - matrix[~same_treatment & other_reader].mean()
    )


def test_the_jackknife_equals_really_leaving_each_case_out_also_where_ratings_are_missing():
    [readings] = rated(1, 3)
    readings[0, [1, 20]] = readings[1, 25:] = np.nan
    aucs, covariances = with_covariances(readings, TRUTH, Endpoint.AUC, "jackknife")
    assert aucs == pytest.approx([area(each) for each in readings])
    assert covariances == pytest.approx(jackknifed(readings))


def test_three_treatments_are_tested_together_by_hillis_formula():
    ratings = rated(3, 3)
    aucs = np.apply_along_axis(area, 2, ratings)
    residuals = aucs - aucs.mean(0) - aucs.mean(1, keepdims=True) + aucs.mean()
    interaction = (residuals**2).sum() / 4
    error = interaction + 3 * cov2_minus_cov3(ratings.reshape(9, -1), *np.divmod(np.arange(9), 3))
    f, df = 3 * aucs.mean(1).var(ddof=1) / error, (error / interaction) ** 2 * 4
    result = analyse(ratings, TRUTH, "xyz", "abc", "jackknife")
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
    result = analyse(ratings, TRUTH, "xy", "abcdef", "jackknife")
    assert result.design == "readers nested in treatments"
    assert result.auc == pytest.approx(aucs.mean(1))
    assert result.f == pytest.approx(3 * aucs.mean(1).var(ddof=1) / error)
    assert result.df == pytest.approx((error / within) ** 2 * 4)


def test_a_reader_who_lacks_a_treatment_does_not_move_the_difference_and_is_named():
    ratings = rated(2, 4)
    paired = analyse(ratings[:, :3], TRUTH, "xy", "abc")
    ratings[1, 3, 1:] = np.nan
    result = analyse(ratings, TRUTH, "xy", "abcd")
    assert (result.difference, result.p) == pytest.approx((paired.difference, paired.p))
    assert result.auc[0] == pytest.approx(np.mean([area(each) for each in ratings[0]]))
    assert result.reader_auc[3][1] is None
    assert "d under y" in result.notes[0]


def test_identical_treatments_give_no_test():
    result = analyse(np.tile(rated(1, 2), (2, 1, 1)), TRUTH, "xy", "ab")
    assert (result.difference, result.p, result.ci_low) == (0, None, None)
    assert "no test" in result.notes[0]


def test_a_negative_variance_is_taken_as_zero_which_leaves_a_paired_t_test():
    [[first, second]] = rated(1, 2)
    third = rated(2, 1)[1, 0]
    ratings = np.array([[first, third], [third, second]])
    result = analyse(ratings, TRUTH, "xy", "ab")
    assert "below zero" in result.notes[0]
    assert result.p == pytest.approx(stats.ttest_rel(*np.apply_along_axis(area, 2, ratings)).pvalue)


@pytest.mark.parametrize(
    ("endpoint", "figure"),
    [
        (Endpoint.SENSITIVITY, lambda values, truth=TRUTH: np.nanmean(values[truth])),
        (Endpoint.SPECIFICITY, lambda values, truth=TRUTH: 1 - np.nanmean(values[~truth])),
        (Endpoint.TIME, lambda values, truth=TRUTH: np.nanmean(values)),
    ],
)
def test_other_endpoints_follow_hillis_formulas_with_a_real_jackknife(endpoint, figure):
    values = rated(2, 4) if endpoint == Endpoint.TIME else (rated(2, 4) > 5).astype(float)
    values[0, 1, :3] = values[1, 2, 20:24] = np.nan
    figures = np.apply_along_axis(figure, 2, values)
    interaction = (figures[0] - figures[1]).var(ddof=1) / 2
    shared = cov2_minus_cov3(values.reshape(8, -1), *np.divmod(np.arange(8), 4), figure)
    assert shared > 0
    error = interaction + 4 * shared
    result = analyse(values, TRUTH, "xy", "abcd", "delong", endpoint)
    assert (result.covariance, result.auc) == ("jackknife", None)
    assert [each.value for each in result.estimates] == pytest.approx(figures.mean(1))
    assert (result.se, result.df) == pytest.approx(
        (np.sqrt(error / 2), (error / interaction) ** 2 * 3)
    )
    cov2 = jackknifed(values[1], figure)[~np.eye(4, dtype=bool)].mean()
    assert result.estimates[1].se == pytest.approx(np.sqrt(figures[1].var(ddof=1) / 4 + cov2))


def test_sensitivity_needs_no_negative_case_and_its_interval_stays_within_one():
    answers = np.ones((2, 3, 12))
    answers[0, 0, :3] = answers[1, :, :6] = 0
    result = analyse(answers, np.ones(12, bool), "xy", "abc", "jackknife", Endpoint.SENSITIVITY)
    assert [each.value for each in result.estimates] == pytest.approx([33 / 36, 0.5])
    assert result.estimates[0].ci_high == 1


def test_each_pair_of_three_treatments_is_compared():
    result = analyse(rated(3, 3), TRUTH, "xyz", "abc")
    last = result.pairs[-1]
    assert [pair.first + pair.second for pair in result.pairs] == ["xy", "xz", "yz"]
    assert last.difference == pytest.approx(result.auc[1] - result.auc[2])
    assert last.p == pytest.approx(2 * stats.t.sf(abs(last.difference) / result.se, result.df))


def test_a_result_that_0_1_0_stored_keeps_its_keys():
    stored = {"treatments": ["aided", "unaided"], "auc": [0.9, 0.8], "reader_auc": [[1, 0.7]]}
    stored |= {"cases": 9, "cases_left_out": 0, "covariance": "delong", "difference": 0.1, "se": 1}
    again = Mrmc.model_validate(Mrmc.model_validate(stored).model_dump()).model_dump()
    assert {key: again[key] for key in stored} == stored


@pytest.mark.full
@pytest.mark.parametrize("endpoint", [Endpoint.AUC, Endpoint.SENSITIVITY])
@pytest.mark.parametrize("groups", [1, 2])
def test_the_type_one_error_is_about_5_percent_in_a_roe_metz_simulation(groups, endpoint):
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
        if endpoint == Endpoint.SENSITIVITY:
            ratings = (ratings > 0.75).astype(float)
        ratings[:, unread] = np.nan
        rejected += analyse(ratings, truth, "xy", "abcdef", "delong", endpoint).p < 0.05
    assert 0.035 <= rejected / 2000 <= 0.065
