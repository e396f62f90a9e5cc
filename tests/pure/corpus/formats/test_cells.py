import datetime

import pytest

from corpus.formats.cells import read_age, read_date, read_id


@pytest.mark.parametrize(
    ("cell", "years"),
    [
        ("90+", 90),
        (">89", 90),
        (">= 90", 90),
        ("90 or older", 90),
        ("<1", 0),
        ("045Y", 45),
        ("018M", 1),
        ("2y 3m", 2),
        ("67-year-old", 67),
    ],
)
def test_ages_as_exports_write_them(cell, years):
    assert read_age(cell) == years


@pytest.mark.parametrize("cell", ["40-49", "400", "old"])
def test_what_is_no_age_is_not_guessed(cell):
    with pytest.raises(ValueError, match="the age"):
        read_age(cell)


@pytest.mark.parametrize("cell", ["39448", "39448.75", "20080101", "20080101.0"])
def test_a_serial_date_counts_days_as_excel_does(cell):
    # Microsoft's own example for DATEVALUE.
    assert read_date(cell, "mdy") == datetime.date(2008, 1, 1)


@pytest.mark.parametrize(
    "cell", ["1.23E+15", "1,23e+15", "1E+15", "1.23E15", "#REF!", "2024-01-02T00:00:00"]
)
def test_an_id_that_a_spreadsheet_spoiled_is_rejected(cell):
    with pytest.raises(ValueError, match="spreadsheet"):
        read_id(cell)


def test_an_id_with_an_e_in_it_is_kept():
    assert read_id("1E2345") == "1E2345"
