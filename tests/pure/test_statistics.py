import json

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, roc_auc_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa
from statsmodels.stats.proportion import proportion_confint

from common.proportions import Proportion
from common.refusal import Refusal
from review.stats.accuracy import accuracy_row, aid_changes
from review.stats.agreement import agreement_row, pair_row, reader_rates, verdict
from review.stats.grade_files import agreement_of_file, mrmc_of_file
from review.stats.mrmc import _jackknife, analyse_mrmc
from review.stats.thresholds import best_threshold, weights_for_share

NAN = np.nan
READERS = np.array([[1, 1, 1], [1, 1, 0], [0, 0, 1], [0, 0, 0]], float)


def simulated(random, cases, errors):
    truth = random.random(cases) < 0.4
    return (truth[:, None] ^ (random.random((cases, len(errors))) < errors)).astype(float)


def test_rates_match_a_hand_calculation():
    row = agreement_row(READERS, model=np.array([1.0, 1, 0, 0]), report=np.array([1.0, 0, 0, 1]))
    # Pairs agree on 4, 2 and 2 of 4 cases. The model agrees with the readers on 4, 4 and 2.
    assert row["readers_aar"] == pytest.approx(8 / 12)
    assert row["model_aar"] == pytest.approx(10 / 12)
    assert row["report_aar"] == pytest.approx(6 / 12)
    assert row["delta"] == pytest.approx(2 / 12)
    assert row["constant_aar"] == pytest.approx(0.5)
    assert row["positive_agreement"] == pytest.approx(8 / 12)
    assert reader_rates(READERS) == pytest.approx([0.75, 0.75, 0.5])


def test_a_case_needs_two_answers_and_a_missing_one_counts_for_neither_side():
    row = agreement_row(np.array([[1, 1, NAN], [1, 0, 0], [NAN, NAN, 1]]), np.array([1.0, 0, 0]))
    assert (row["cases"], row["cases_left_out"], row["unanswered"]) == (2, 1, 3)
    assert row["readers_aar"] == pytest.approx((1 + 1 / 3) / 2)
    assert row["model_aar"] == pytest.approx((1 + 2 / 3) / 2)


def test_undefined_values_are_none_and_say_why():
    row = agreement_row(np.zeros((5, 2)))
    assert row["fleiss_kappa"] is row["model_aar"] is row["ci_low"] is None
    assert "every answer was the same" in " ".join(row["warnings"])
    assert agreement_row(np.full((3, 2), NAN))["readers_aar"] is None


@pytest.mark.parametrize("readers", [2, 3, 6])
def test_kappas_agree_with_scikit_learn_and_statsmodels(readers):
    answers = simulated(np.random.default_rng(readers), 200, np.linspace(0.05, 0.3, readers))
    assert agreement_row(answers)["fleiss_kappa"] == pytest.approx(
        fleiss_kappa(aggregate_raters(answers)[0])
    )
    first, second = answers.T[:2]
    assert pair_row(first, second)["cohen_kappa"] == pytest.approx(cohen_kappa_score(first, second))


def test_the_bootstrap_interval_covers_the_true_difference_about_95_percent_of_the_time():
    random = np.random.default_rng(0)
    # Two opinions with error rates a and b agree with probability (1 - a)(1 - b) + ab.
    true_difference = (0.9 * 0.85 + 0.1 * 0.15) - (0.85**2 + 0.15**2)
    covered = 0
    for seed in range(600):
        answers = simulated(random, 200, np.array([0.15, 0.15, 0.15, 0.1]))
        row = agreement_row(answers[:, :3], answers[:, 3], seed=seed)
        covered += row["ci_low"] <= true_difference <= row["ci_high"]
    assert 0.925 <= covered / 600 <= 0.975


@pytest.mark.parametrize(
    ("low", "high", "margin", "words"),
    [
        (0.01, 0.1, None, "agrees more"),
        (-0.1, -0.01, None, "agrees less"),
        (-0.01, 0.1, None, "no difference shown"),
        (-0.01, 0.1, 0.05, "no difference shown; non-inferior at a margin of 0.05"),
        (-0.06, 0.1, 0.05, "no difference shown; non-inferiority not shown at a margin of 0.05"),
    ],
)
def test_non_inferiority_is_claimed_only_against_a_margin(low, high, margin, words):
    assert verdict(low, high, margin) == words


def test_chexpert_grades_give_the_independently_computed_table(real_data):
    table = agreement_of_file(real_data / "readers/chexpert-grades.csv", "drnet", "report")
    expected = json.loads((real_data / "readers/chexpert-agreement.json").read_text())
    assert table.keys() == expected.keys()
    for finding, row in expected.items():
        for name, value in row.items():
            assert table[finding][name] == pytest.approx(
                value, abs=0.003 if name[:3] == "ci_" else 1e-6
            )
    assert table["consolidation"]["constant_aar"] > table["consolidation"]["readers_aar"]


def test_mrmc_reproduces_the_published_van_dyke_figures(real_data):
    result = mrmc_of_file(real_data / "readers/vandyke-ratings.csv", "delong")
    assert result["auc"] == pytest.approx([0.8970370, 0.9408374], abs=1e-7)
    published = {
        "difference": -0.0438004,
        "se": 0.0206825,
        "f": 4.484854,
        "df": 15.06611,
        "p": 0.05123303,
    }
    assert {name: result[name] for name in published} == pytest.approx(published, rel=1e-5)


def test_the_jackknife_equals_really_leaving_each_case_out():
    random = np.random.default_rng(1)
    truth = np.arange(25) < 9
    ratings = (random.integers(1, 5, (3, 25)) + truth).astype(float)
    left_out = [
        [roc_auc_score(np.delete(truth, i), np.delete(r, i)) for i in range(25)] for r in ratings
    ]
    assert _jackknife(ratings, truth) == pytest.approx(np.cov(left_out, bias=True) * 24)


def test_identical_treatments_give_no_test():
    ratings = np.tile(np.array([[1.0, 2, 3, 1, 2, 5], [2, 2, 1, 4, 3, 1]]), (2, 1, 1))
    result = analyse_mrmc(ratings, np.arange(6) >= 3)
    assert (result["difference"], result["p"]) == (0, None)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,a,x,1\n1,b,x,maybe", "line 3: 'maybe'"),
        ("1,a,x,1\n1,b,x,1\n1,A,x,0", "line 4: an earlier row"),
        ("1,a,x,1", "from 2 to"),
        ("", "no rows"),
    ],
)
def test_a_grade_file_that_cannot_be_trusted_is_refused(tmp_path, rows, message):
    (tmp_path / "grades.csv").write_text(f"case,reader,finding,answer\n{rows}")
    with pytest.raises(Refusal, match=message):
        agreement_of_file(tmp_path / "grades.csv")


def test_weighting_to_the_evaluation_set_keeps_never_from_winning():
    scores = np.array([0.1] * 90 + [0.6] * 9 + [0.6])
    positive = np.arange(100) == 99
    assert best_threshold(scores, positive * 1.0, np.ones(100)) > 0.6
    assert best_threshold(
        scores, positive * 1.0, weights_for_share(positive, 0.5)
    ) == pytest.approx(0.35)


def test_accuracy_and_the_aids_changes_match_a_hand_count():
    truth = np.array([1, 1, 0, 0, NAN])
    row = accuracy_row(np.array([1, 0, 0, NAN, 1]), truth)
    assert (row["sensitivity"], row["specificity"], row["specificity_cases"]) == (0.5, 1, 1)
    unaided, aided = np.array([[0.0, 1, 0, 1, 0]]).T, np.array([[1, 1, 1, 0, 1.0]]).T
    assert aid_changes(unaided, aided, truth) == {
        "answers": 5,
        "changed": 4,
        "better": 2,
        "worse": 1,
    }


def test_wilsons_interval_agrees_with_statsmodels():
    assert Proportion(9, 10).interval == pytest.approx(proportion_confint(9, 10, method="wilson"))
