import pytest

from common.refusal import Refusal
from review.models import Study
from review.sampling import Candidate, draw_pools, reading_order


def test_one_exam_per_patient_and_a_list_from_another_split_is_refused():
    candidates = [Candidate(exam, exam // 3, str(exam)) for exam in range(30)]
    pools = draw_pools(Study(positives=3, randoms=20), candidates, [{0, 1, 2}])
    assert sorted(exam // 3 for exam in pools) == list(range(10))
    assert draw_pools(Study(listed=["4", "9"]), candidates, []) == {4: "listed", 9: "listed"}
    with pytest.raises(Refusal, match="not in the test split"):
        draw_pools(Study(listed=["4", "99"]), candidates, [])


def test_each_reader_has_an_order_of_their_own_with_practice_first_and_repeats_late():
    first, second = (reading_order([100], range(30), 3, seed) for seed in ("a", "b"))
    assert first != second
    assert (first[0], len(first), set(first)) == (100, 34, {100, *range(30)})
    assert len(set(first[:20])) == 20
