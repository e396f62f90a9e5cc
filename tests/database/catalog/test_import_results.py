import pytest

from catalog.importing import create_import, start_import
from corpus.formats.records import ReadOptions
from tests.database.building import client_of, ingest, run_jobs, url, write_table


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


def test_an_active_import_shows_no_state_that_the_page_cannot_keep_up_to_date(dataset, admin):
    source = create_import(
        dataset, [write_table([{"exam_id": "a", "report": "A."}])], ReadOptions()
    )
    start_import(source, None)
    client, address = client_of(admin), url("import", dataset, source.pk)
    assert "pill queued" not in client.get(address).text
    run_jobs()
    assert "pill done" in client.get(address).text
