import pytest
from statsmodels.stats.proportion import proportion_confint

from common.proportions import Proportion


@pytest.mark.parametrize(("part", "whole"), [(9, 10), (0, 3), (7, 7), (120, 100_000)])
def test_wilsons_interval_agrees_with_statsmodels(part, whole):
    expected = proportion_confint(part, whole, method="wilson")
    assert Proportion(part, whole).interval == pytest.approx(expected, abs=1e-12)


def test_nothing_out_of_nothing_is_undefined():
    assert (Proportion(0, 0).share, Proportion(0, 0).interval) == (None, None)
