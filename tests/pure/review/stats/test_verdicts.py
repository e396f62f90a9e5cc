import pytest

from review.stats.verdicts import verdict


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
