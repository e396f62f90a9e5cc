import pytest

from common.refusal import Refusal
from curation.labels.searches import check_hits
from review import studies
from tests.database.building import draft_study, run_jobs
from tests.database.review.steps import drawn


def test_the_positive_pool_skips_negations_and_the_draw_repeats_from_its_seed(
    dataset, admin, readers
):
    pools = drawn(draft_study(dataset, admin, positives=9, randoms=3, practice=1))
    assert {e for e, pool in pools.items() if pool == "positive"} == {
        f"test-exam-{n}" for n in (0, 3, 6, 9)
    }
    assert len(pools) == 8
    assert all(exam.startswith("test-") for exam in pools)
    assert drawn(draft_study(dataset, admin, positives=9, randoms=3, practice=1)) == pools


def test_a_struck_hit_leaves_the_positive_pool(dataset, admin, readers):
    study = draft_study(dataset, admin)
    search = study.questions.get().search
    check_hits(search, admin, [search.hits.get().pk], [search.hits.get().pk])
    studies.draw_again(study, admin)
    with pytest.raises(Refusal, match="not been drawn"):
        studies.open_study(study, admin)
    run_jobs()
    assert set(drawn(study).values()) == {"random"}
