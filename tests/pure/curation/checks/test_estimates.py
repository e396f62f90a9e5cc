import numpy as np
import pytest
from scipy.stats import binomtest

from curation.checks.estimates import Outcomes, accuracy_of
from curation.checks.sampling import draw_strata


def outcomes_of(kinds):
    return Outcomes(*(np.array([int(kind == own) for kind in kinds]) for own in "rmw"))


@pytest.mark.parametrize(("right", "missed", "wrong"), [(17, 3, 1), (5, 0, 0), (0, 2, 4)])
def test_with_equal_weights_the_intervals_are_clopper_and_pearsons(right, missed, wrong):
    kinds = "r" * right + "m" * missed + "w" * wrong + "-" * 30
    accuracy = accuracy_of(outcomes_of(kinds), np.full(len(kinds), 12.5), 12.5)
    for estimate, others in ((accuracy.sensitivity, missed), (accuracy.ppv, wrong)):
        exact = binomtest(right, right + others).proportion_ci(method="exact")
        assert (estimate.low, estimate.high) == pytest.approx(exact)
    assert accuracy.f1.value == pytest.approx(2 * right / (2 * right + missed + wrong))


def test_a_report_counts_for_as_many_as_it_stands_for():
    # Three right and one wrong stand for 2 each, and one miss for 10.
    accuracy = accuracy_of(outcomes_of("rrrwm-"), np.array([2, 2, 2, 2, 10, 10.0]), 2)
    assert accuracy.sensitivity.value == pytest.approx(6 / 16)
    assert accuracy.ppv.value == pytest.approx(6 / 8)
    assert accuracy.f1.value == pytest.approx(12 / 24)
    assert (accuracy.right, accuracy.missed, accuracy.wrong) == (3, 1, 1)


def test_without_a_finding_or_a_label_nothing_is_claimed():
    accuracy = accuracy_of(outcomes_of("---"), np.ones(3), 1)
    assert (accuracy.sensitivity, accuracy.ppv, accuracy.f1) == (None, None, None)


@pytest.mark.parametrize("enriched", [False, True])
@pytest.mark.parametrize(("prevalence", "sensitivity"), [(0.2, 0.9), (0.02, 0.95), (0.02, 0.6)])
def test_the_intervals_cover_the_truth_in_simulated_datasets(enriched, prevalence, sensitivity):
    random, reports = np.random.default_rng(0), 20_000
    present = random.random(reports) < prevalence
    labelled = random.random(reports) < np.where(present, sensitivity, prevalence / 8)
    # The sample is enriched by what was suggested then, and the labels have changed a little.
    suggested = labelled ^ (random.random(reports) < prevalence / 20)
    right = (present & labelled).sum()
    truth = {
        "sensitivity": right / present.sum(),
        "ppv": right / labelled.sum(),
        "f1": 2 * right / (present.sum() + labelled.sum()),
    }
    covers = {name: [] for name in truth}
    for _ in range(400):
        rare = {"rare": suggested} if enriched else {}
        strata = draw_strata(np.ones(reports, bool), rare, 300, 30, random)
        weight = [len(each.population) / len(each.drawn) for each in strata]
        weights = np.repeat(weight, [len(each.drawn) for each in strata])
        heaviest = np.minimum(weight, [labelled[each.population].sum() for each in strata]).max()
        rows = np.concatenate([each.drawn for each in strata])
        has, says = present[rows], labelled[rows]
        accuracy = accuracy_of(Outcomes(has & says, has & ~says, ~has & says), weights, heaviest)
        for name, value in truth.items():
            if estimate := getattr(accuracy, name):
                covers[name].append(estimate.low <= value <= estimate.high)
    # 400 samples know a coverage of 95% to within 2%.
    assert min(np.mean(each) for each in covers.values()) >= 0.93


def test_pooled_intervals_cover_the_truth_though_one_report_has_many_errors():
    random, reports = np.random.default_rng(1), 20_000
    findings = random.poisson(2, reports)
    is_left_out = random.random(reports) < 0.15
    right, missed = findings * ~is_left_out, findings * is_left_out
    covers = []
    for _ in range(400):
        rows = random.choice(reports, 150, replace=False)
        outcomes = Outcomes(right[rows], missed[rows], np.zeros(150, int))
        estimate = accuracy_of(outcomes, np.ones(150), 1).sensitivity
        covers.append(estimate.low <= right.sum() / findings.sum() <= estimate.high)
    assert np.mean(covers) >= 0.93
