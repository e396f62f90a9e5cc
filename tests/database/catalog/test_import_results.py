import pytest

from tests.database.building import ingest


@pytest.mark.parametrize(
    ("first", "second", "warned"),
    [("007", "7", True), ("7", "007", True), ("MR07", "MR007", True), ("107", "17", False)],
)
def test_patient_ids_that_differ_only_by_leading_zeros_are_pointed_out(
    dataset, first, second, warned
):
    warnings = [
        ingest(dataset, [{"exam_id": exam, "patient_id": patient, "report": "Clear."}]).job.result[
            "warnings"
        ]
        for exam, patient in (("a", first), ("b", second), ("c", "0099"))
    ]
    assert (warnings[0], warnings[2]) == ([], [])
    assert ("Compare exams b and a" in str(warnings[1])) == warned
