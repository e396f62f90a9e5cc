import pytest

from common.refusal import Refusal
from curation.language.patterns import check_pattern


@pytest.mark.parametrize("pattern", ["/(/", r"/(a)\1/", "a + b + c", "+ b", "not: x", "a|b " * 20])
def test_a_bad_or_exploding_pattern_is_refused(pattern):
    with pytest.raises(Refusal):
        check_pattern(pattern)
