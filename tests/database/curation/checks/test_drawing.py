import pytest

from common.refusal import Refusal
from tests.database.building import ingest_reports
from tests.database.curation.checks.checking import draw


def exams_of(check):
    return list(check.sample.values_list("report__exam__source_id", flat=True))


def test_the_same_seed_draws_the_same_reports_in_the_same_order(dataset, curator):
    ingest_reports(dataset, *(f"Report {n}." for n in range(30)))
    first, again = (draw(dataset, curator, name=name, size=8) for name in ("a", "b"))
    other = draw(dataset, curator, name="c", size=8, seed=2)
    assert len(set(exams_of(first))) == 8
    assert exams_of(first) == exams_of(again) != exams_of(other)


def test_asking_twice_gives_one_check_and_a_name_is_not_taken_over(dataset, curator):
    ingest_reports(dataset, "Report.")
    assert draw(dataset, curator) == draw(dataset, curator, seed=2)
    with pytest.raises(Refusal, match="named First already"):
        draw(dataset, curator, size=5)
