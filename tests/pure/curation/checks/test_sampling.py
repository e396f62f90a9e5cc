import numpy as np

from curation.checks.sampling import draw_strata


def test_a_report_belongs_to_its_rarest_finding_and_is_drawn_once():
    number = np.arange(100)
    suggested = {"common": number < 20, "rare": number < 3, "none": number < 0}
    strata = draw_strata(number < 90, suggested, 10, 5, np.random.default_rng(0))
    assert [(each.finding, each.population.tolist(), len(set(each.drawn))) for each in strata] == [
        ("rare", [0, 1, 2], 3),
        ("common", list(range(3, 20)), 5),
        ("", list(range(20, 90)), 10),
    ]
    assert all(set(each.drawn) <= set(each.population) for each in strata)
