import itertools
import os

import pytest

from common.read_ahead import read_ahead
from common.refusal import Refusal


def test_items_come_in_order_and_then_the_error_that_ended_them():
    def items():
        yield [1]
        yield [2, 3]
        raise Refusal("Line 4 is wrong.")

    reading = read_ahead(items())
    assert [next(reading), next(reading)] == [[1], [2, 3]]
    with pytest.raises(Refusal, match="Line 4"):
        next(reading)


def test_a_reader_that_dies_is_not_taken_for_the_end_of_the_file():
    with pytest.raises(Refusal, match="stopped"):
        list(read_ahead(os._exit(1) for _ in range(1)))


def test_the_reader_ends_when_its_caller_stops():
    reading = read_ahead([os.getpid()] for _ in itertools.count())
    [reader] = next(reading)
    assert reader != os.getpid()
    reading.close()
    with pytest.raises(ProcessLookupError):
        os.kill(reader, 0)
