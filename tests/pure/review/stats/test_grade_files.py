import json

import pytest

from common.refusal import Refusal
from review.stats.grade_files import agreement_of_file


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,a,x,1\n1,b,x,maybe", "line 3: 'maybe'"),
        ("1,a,x,1\n1,b,x,1\n1,A,x,0", "line 4: an earlier row"),
        ("1,a,x,1", "from 2 to"),
        ("", "no rows"),
    ],
)
def test_a_grade_file_that_cannot_be_trusted_is_refused(tmp_path, rows, message):
    (tmp_path / "grades.csv").write_text(f"case,reader,finding,answer\n{rows}")
    with pytest.raises(Refusal, match=message):
        agreement_of_file(tmp_path / "grades.csv")


def test_chexpert_grades_give_the_independently_computed_table(real_data):
    rows = agreement_of_file(real_data / "readers/chexpert-grades.csv", "drnet", "report")
    expected = json.loads((real_data / "readers/chexpert-agreement.json").read_text())
    assert [row.finding for row in rows] == sorted(expected)
    for row in rows:
        assert not row.verdict.startswith("no verdict")
        for name, value in expected[row.finding].items():
            tolerance = 0.003 if name.startswith("ci_") else 1e-6
            assert getattr(row, name) == pytest.approx(value, abs=tolerance)
