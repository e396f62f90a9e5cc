from common.markdown import table


def test_cells_stay_text_and_numbers_stay_as_they_were_written():
    header, _, row = table(["a|b", "n"], [["*x*\ny", "0.500"]]).splitlines()
    assert (header, row) == ("| a\\|b | n |", "| \\*x\\* y | 0.500 |")
