from collections import Counter
from types import SimpleNamespace

import pytest

from review.balancing import arrange_readers
from review.models import Study
from tests.database.review.trials import open_trial


@pytest.mark.parametrize(("count", "groups"), [(2, 1), (5, 1), (6, 2), (12, 3), (11, 4)])
def test_groups_and_orders_differ_by_one_reader_at_most(count, groups):
    for seed in range(20):
        readers = [
            SimpleNamespace(user=SimpleNamespace(username=str(n)), years_of_experience=n)
            for n in range(count)
        ]
        arrange_readers(Study(design="crossover", groups=groups, seed=seed), readers)
        members = [[each for each in readers if each.group == n + 1] for n in range(groups)]
        assert max(map(len, members)) - min(map(len, members)) <= 1
        for some in (readers, *members):
            assert abs(2 * sum(each.aided_first for each in some) - len(some)) <= 1
        if count % (2 * groups) == 0:
            assert len({sum(each.years_of_experience for each in some) for some in members}) == 1


def test_each_group_reads_its_own_cases_with_the_same_share_of_positives(dataset, admin, readers):
    study = open_trial(dataset, admin, "abcd", groups=2, positives=4, randoms=6, practice=1)
    cases = study.cases.in_bulk()
    read = Counter(frozenset(reader.order[1:]) for reader in study.readers)
    assert list(read.values()) == [2, 2]
    assert not frozenset.intersection(*read)
    for own in read:
        assert Counter(cases[case].pool for case in own) == {"positive": 2, "random": 3}
    assert {cases[reader.order[0]].pool for reader in study.readers} == {"practice"}
