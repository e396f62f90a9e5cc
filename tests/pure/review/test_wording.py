from review.stats.readings import Endpoint
from review.wording import amount


def test_a_rounding_error_does_not_make_a_figure_negative():
    assert amount(-1e-17, Endpoint.SENSITIVITY) == "0.0%"
    assert amount(-1e-17, Endpoint.AUC) == "0.000"
