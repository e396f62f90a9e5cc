import pytest

from corpus.formats.statuses import read_status


@pytest.mark.parametrize(
    ("status", "cells"),
    [
        ("final", "F,f,FINAL,Signed off,F - Final,Final report,Authorised"),
        ("preliminary", "P,R,Prelim,Not final,non-final,Unsigned,Wet Read,Pending signature"),
        ("corrected", "C,Amended,Final (corrected),Edited Result - FINAL"),
        ("addendum", "A,B,addended,Final with addendum"),
        ("withdrawn", "X,W,D,Canceled,entered-in-error,Wrong patient"),
        ("pending", "I,O,S,In progress,Not yet reported"),
        ("", ",N/A"),
    ],
)
def test_codes_and_words_in_any_case(status, cells):
    assert {cell: read_status(cell) for cell in cells.split(",")} == dict.fromkeys(
        cells.split(","), status
    )


@pytest.mark.parametrize(
    "cell", ["Q", "3", "Inpatient", "Addendum cancelled", "Not cancelled", "Never final"]
)
def test_a_status_is_never_guessed(cell):
    with pytest.raises(ValueError, match="is not one of"):
        read_status(cell)
