from collections import Counter

import pytest

from common.refusal import Refusal
from corpus.embargoes import withheld_splits
from review.models import Study
from review.sampling import Candidate, draw_pools
from tests.database.building import build_labels, client_of, draft_study, url
from tests.database.curation.cohorts.making import ingest_rows, make_cohort
from tests.database.review.steps import address, close, drawn, text_of
from tests.database.review.trials import open_trial


@pytest.mark.parametrize(
    ("allocation", "wanted", "expected"),
    [
        ("proportional", 20, {"a": 14, "b": 5, "c": 1}),
        ("equal", 12, {"a": 4, "b": 4, "c": 4}),
        ("equal", 25, {"a": 10, "b": 10, "c": 5}),
    ],
)
def test_strata_get_their_shares_and_fill_in_for_one_that_runs_out(allocation, wanted, expected):
    strata = "a" * 70 + "b" * 25 + "c" * 5
    candidates = [Candidate(n, n, str(n), stratum) for n, stratum in enumerate(strata)]
    study = Study(positives=0, randoms=wanted, allocation=allocation, seed=1)
    assert Counter(strata[exam] for exam in draw_pools(study, candidates, [])) == expected


def test_a_study_on_a_cohort_draws_from_it_and_withholds_every_split_of_it(dataset, admin, readers):
    names = [f"{split}-exam-{n}" for split in ("train", "test") for n in range(4)]
    cohort = make_cohort(dataset, ids=names)
    study = open_trial(dataset, admin, "ab", cohort=cohort, positives=4, randoms=10)
    assert drawn(study) == {name: "positive" if name[-1] in "03" else "random" for name in names}
    assert withheld_splits(readers[0], dataset) == {"train", "test"}
    cohort.refresh_from_db()
    assert cohort.is_frozen
    close(study)
    assert withheld_splits(readers[0], dataset) == set()


def test_cases_can_be_stratified_by_a_label(dataset, admin, readers):
    design = {"stratify_by": "label", "allocation": "equal", "positives": 0, "randoms": 6}
    label_set = build_labels(dataset, trust="suggestions")
    study = draft_study(dataset, admin, **design)
    # Every third exam has cardiomegaly.
    assert sum(int(name.split("-")[-1]) % 3 == 0 for name in drawn(study)) == 3
    page = text_of(client_of(admin).get(address("study", study)))
    assert f"positive in label set {label_set.pk} (3)" in page
    assert "was not stratified" not in page
    unaged = draft_study(dataset, admin, stratify_by="age")
    assert "was not stratified" in text_of(client_of(admin).get(address("study", unaged)))
    with pytest.raises(Refusal, match="cannot be stratified by 'height'"):
        draft_study(dataset, admin, stratify_by="height")


def test_without_reports_a_planned_study_starts_with_all_its_cases_by_label(dataset, admin):
    ingest_rows(dataset, [{"exam_id": "a", "mass": 1}, {"exam_id": "b", "mass": 0}])
    client, new = client_of(admin), url("new-study", dataset)
    page = client.get(new, {"positives": 9, "randoms": 10})
    names = ("positives", "randoms", "stratify_by", "allocation")
    assert [page.context["form"][name].value() for name in names] == [0, 19, "label", "equal"]
    assert "This dataset has no reports" in text_of(page)
    assert client.get(new, {"positives": "many"}).status_code == 200


def test_with_reports_a_study_starts_with_a_positive_pool(dataset, admin, readers):
    form = client_of(admin).get(url("new-study", dataset)).context["form"]
    assert form["positives"].value() == 30 and not form["stratify_by"].value()
