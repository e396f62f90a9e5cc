import numpy as np
import pytest
from scipy.stats import binom
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from review.stats.agreement import (
    Agreement,
    agreement_row,
    bootstrap,
    compare_answers,
    describe_finding,
    reader_rates,
)

NAN = np.nan
READERS = np.array([[1, 1, 1], [1, 1, 0], [0, 0, 1], [0, 0, 0]], float)


def simulated(random, cases, errors):
    truth = random.random(cases) < 0.4
    return (truth[:, None] ^ (random.random((cases, len(errors))) < errors)).astype(float)


def test_rates_match_a_hand_calculation():
    row = agreement_row(READERS, model=np.array([1.0, 1, 0, 0]), report=np.array([1.0, 0, 0, 1]))
    # Pairs agree on 4, 2 and 2 of 4 cases. The model agrees with the readers on 4, 4 and 2.
    assert row.readers_aar == pytest.approx(8 / 12)
    assert row.model_aar == pytest.approx(10 / 12)
    assert row.report_aar == pytest.approx(6 / 12)
    assert row.delta == pytest.approx(2 / 12)
    assert row.constant_aar == pytest.approx(0.5)
    assert row.positive_agreement == pytest.approx(8 / 12)
    assert reader_rates(READERS) == pytest.approx([0.75, 0.75, 0.5])


def test_a_case_needs_two_answers_and_a_missing_one_counts_for_neither_side():
    row = agreement_row(np.array([[1, 1, NAN], [1, 0, 0], [NAN, NAN, 1]]), np.array([1.0, 0, 0]))
    assert (row.cases, row.cases_left_out, row.unanswered) == (2, 1, 3)
    assert row.readers_aar == pytest.approx((1 + 1 / 3) / 2)
    assert row.model_aar == pytest.approx((1 + 2 / 3) / 2)


def test_undefined_values_are_none_and_say_why():
    row = agreement_row(np.zeros((5, 2)))
    assert row.fleiss_kappa is row.model_aar is row.ci_low is None
    assert "every answer was the same" in " ".join(row.warnings)
    assert agreement_row(np.full((3, 2), NAN)).readers_aar is None


@pytest.mark.parametrize("readers", [2, 3, 6])
def test_kappas_agree_with_scikit_learn_and_statsmodels(readers):
    answers = simulated(np.random.default_rng(readers), 200, np.linspace(0.05, 0.3, readers))
    assert agreement_row(answers).fleiss_kappa == pytest.approx(
        fleiss_kappa(aggregate_raters(answers)[0])
    )
    first, second = answers.T[:2]
    assert compare_answers(first, second).cohen_kappa == pytest.approx(
        cohen_kappa_score(first, second)
    )


def test_the_bootstrap_interval_covers_the_true_difference_about_95_percent_of_the_time():
    random = np.random.default_rng(0)
    # Two opinions with error rates a and b agree with probability (1 - a)(1 - b) + ab.
    true_difference = (0.9 * 0.85 + 0.1 * 0.15) - (0.85**2 + 0.15**2)
    covered = 0
    for seed in range(600):
        answers = simulated(random, 200, np.array([0.15, 0.15, 0.15, 0.1]))
        row = agreement_row(answers[:, :3], answers[:, 3], seed=seed)
        covered += row.ci_low <= true_difference <= row.ci_high
    assert 0.925 <= covered / 600 <= 0.975


def test_where_the_model_left_a_case_blank_every_figure_is_for_the_other_cases():
    row = describe_finding("x", "abc", READERS, np.array([NAN, 1, 0, 1]), np.array([0.0, 1, 0, 0]))
    # Within the last three cases, pairs agree 1/3, 1/3 and 1, and the model 2/3, 2/3 and 0.
    assert (row.cases, row.cases_left_out) == (3, 1)
    assert (row.readers_aar, row.model_aar, row.delta) == pytest.approx((5 / 9, 4 / 9, -1 / 9))
    assert row.report_aar == pytest.approx(7 / 9)
    assert [pair.cases for pair in row.pairs] == [3, 3, 3]
    assert np.mean([rate for _, rate in row.reader_aar]) == pytest.approx(5 / 9)
    assert "The model left 1 of 4 cases blank" in " ".join(row.warnings)


def test_a_report_with_blanks_says_which_cases_its_rate_is_for():
    row = agreement_row(READERS, report=np.array([1, NAN, NAN, 0]))
    assert (row.cases, row.report_aar) == (4, 1)
    assert (
        "2 of 4 cases that it answered. On those, the average radiologist's is 1.000"
        in " ".join(row.warnings)
    )


def test_a_model_that_gave_no_answer_costs_no_case():
    row = agreement_row(READERS, model=np.full(4, NAN))
    assert (row.cases, row.model_aar, row.delta, row.verdict) == (4, None, None, "")


@pytest.mark.parametrize(
    ("cases", "positives", "slips", "words"),
    [
        (6, 0, 0, "no verdict: too few cases"),
        (49, 20, 10, "no verdict: too few cases"),
        (200, 0, 0, "no verdict: too few positive cases"),
        (200, 9, 0, "no verdict: too few positive cases"),
        (200, 195, 0, "no verdict: too few negative cases"),
        (200, 80, 0, "no verdict: nearly every case came out the same"),
        (200, 80, 1, "no verdict: nearly every case came out the same"),
        (50, 20, 10, "agrees more"),
    ],
)
def test_there_is_a_verdict_only_where_the_data_bear_one(cases, positives, slips, words):
    truth = (np.arange(cases) < positives).astype(float)
    readers = np.tile(truth[:, None], 3)
    readers[:slips, 0] = 1 - readers[:slips, 0]
    assert agreement_row(readers, truth, margin=0.05).verdict.startswith(words)


def test_a_stored_verdict_that_claims_too_much_is_withdrawn_when_it_is_read():
    stored = agreement_row(np.zeros((6, 3)), np.zeros(6)).model_dump()
    stored["verdict"] = "no difference shown; non-inferior at a margin of 0.05"
    assert Agreement.model_validate(stored).verdict == "no verdict: too few cases (under 50)"


def test_stored_rates_from_different_cases_are_brought_onto_the_same_ones():
    stored = agreement_row(READERS, np.array([NAN, 1, 0, 1])).model_dump()
    stored["readers_aar"] = 8 / 12  # of all four cases, as 0.1.0 had it
    row = Agreement.model_validate(stored)
    assert row.readers_aar == pytest.approx(5 / 9)
    assert "upload the file again" in row.verdict


def test_the_bootstraps_p_is_twice_the_binomial_tail_where_values_are_one_or_minus_one():
    values = np.repeat([1.0, -1.0], [38, 22])
    assert bootstrap(values, 0)[2] == pytest.approx(2 * binom.cdf(30, 60, 38 / 60), abs=0.01)
