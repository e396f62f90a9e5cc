import csv
import io

import pytest

from review.models import Study
from tests.database.building import client_of, grade, open_study, url
from tests.database.review.steps import address, close, report_says


def test_final_answers_make_the_table_without_practice_and_with_repeats_apart(
    dataset, admin, readers
):
    study = open_study(dataset, admin, readers, practice=1, repeats=2)
    a, b, c = study.assignments.all()
    for position, case in enumerate(a.order):
        grade(a, position, "cannot assess")
        grade(a, position, report_says(study, case))
    for position, case in enumerate(b.order):
        is_first = position and b.order.index(case) == position
        grade(b, position, report_says(study, case) if is_first else "cannot assess")
    for position, case in enumerate(c.order):
        grade(c, position, {"present": "absent", "absent": "present"}[report_says(study, case)])
    row = close(study)
    assert (row["cases"], row["cannot_assess"], row["missing"]) == (6, 0, 0)
    assert (row["readers_aar"], row["report_aar"]) == pytest.approx((1 / 3, 2 / 3))
    assert row["reader_aar"] == [["a", 0.5], ["b", 0.5], ["c", 0]]
    assert [(r["reader"], r["cases"], r["agreement"]) for r in row["repeats"]] == [
        ("a", 2, 1),
        ("c", 2, 1),
    ]
    rows = list(
        csv.DictReader(
            io.StringIO(client_of(admin).get(url("grades", dataset, study.pk)).getvalue().decode())
        )
    )
    assert (len(rows), sum(row["counts"] == "1" for row in rows)) == (36, 18)


def test_a_verdict_that_0_1_0_stored_on_six_cases_is_shown_nowhere(dataset, admin, readers):
    study = open_study(dataset, admin, readers)
    for assignment in study.assignments.all():
        for position in range(6):
            grade(assignment, position, "absent")
    stored = close(study)
    stored.update(model_aar=1.0, delta=0.0, ci_low=0.0, ci_high=0.0)
    stored["verdict"] = "no difference shown; non-inferior at a margin of 0.05"
    Study.objects.update(results=[stored])
    client = client_of(admin)
    for shown in (
        address("study-results", study),
        address("study-table", study, "agreement"),
        address("api-results", study),
        url("agreement", dataset),
    ):
        body = client.get(shown).getvalue()
        assert b"non-inferior at" not in body
        assert b"no verdict: too few cases" in body
