import pytest

from common.refusal import Refusal
from curation.checks.quality import quality_of
from curation.cohorts.defining import delete_cohort
from tests.database.building import build_labels, client_of, ingest_reports, tag, url
from tests.database.curation.checks.checking import draw, read_and_close
from tests.database.curation.cohorts.making import make_cohort


def test_a_check_draws_from_its_cohort_and_speaks_only_for_it(dataset, admin):
    ingest_reports(dataset, *["Big heart."] * 4, *["Clear."] * 6)
    tag(dataset, admin, "Big heart.", "cardiomegaly")
    label_set = build_labels(dataset)
    cohort = make_cohort(dataset, "Hearts", any_words=["heart"])
    found = {"Big heart.": {"cardiomegaly": "present"}}
    whole = read_and_close(draw(dataset, admin, name="Whole", size=2), admin, found)
    check = read_and_close(draw(dataset, admin, cohort=cohort, size=9), admin, found)

    assert [each.report.text for each in check.sample.all()] == ["Big heart."] * 4
    assert cohort.is_frozen
    assert quality_of(label_set).check == whole
    assert "drawn from the cohort Hearts" in quality_of(label_set, cohort).caveats[-1]
    assert "First" in client_of(admin).get(url("cohort", dataset, cohort.pk)).text
    with pytest.raises(Refusal, match="“First” uses this cohort"):
        delete_cohort(cohort, admin)
