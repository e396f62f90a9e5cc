import pytest

from catalog.undoing import request_undo
from corpus.inventory import counts_of
from corpus.models import Image, Report
from tests.database.building import (
    build_labels,
    client_of,
    ingest,
    ingest_paths,
    run_jobs,
    url,
)
from tests.messages import message


def test_images_join_a_report_that_came_first_and_an_amendment_keeps_the_original(dataset):
    for row in ({"report": "Clear."}, {"frontal": 1}, {"report": "Nodule."}, {"report": "Clear."}):
        ingest(dataset, [{"exam_id": "1", **row}])
    assert Image.objects.get().exam == dataset.exams.get()
    assert dict(Report.objects.values_list("text", "is_current")) == {
        "Clear.": False,
        "Nodule.": True,
    }


@pytest.mark.parametrize("order", [1, -1])
def test_the_latest_message_is_current_and_an_addendum_keeps_the_findings(dataset, tmp_path, order):
    texts = {"1": "Clear.", "2": "Small effusion."}
    for day in list(texts)[::order]:
        (tmp_path / f"{day}.hl7").write_text(message(texts[day], issued=f"2024010{day}"))
        ingest_paths(dataset, tmp_path / f"{day}.hl7")
    (tmp_path / "3.hl7").write_text(message("ADDENDUM: Also a nodule.", issued="20240103"))
    for _ in range(2):
        ingest_paths(dataset, tmp_path)
        assert dict(Report.objects.values_list("text", "is_current")) == {
            "Clear.": False,
            "Small effusion.": False,
            "Small effusion.\n\nADDENDUM: Also a nodule.": True,
        }


def test_a_withdrawal_takes_the_labels_away_until_it_is_undone(dataset, admin, tmp_path):
    (tmp_path / "1.hl7").write_text(message("Cardiomegaly."))
    (tmp_path / "2.hl7").write_text(message("Cardiomegaly.", issued="20240103", status="X"))
    ingest_paths(dataset, tmp_path / "1.hl7")
    label_set = build_labels(dataset, trust="suggestions")
    withdrawal = ingest_paths(dataset, tmp_path / "2.hl7")
    client, exam = client_of(admin), dataset.exams.get()
    assert b"was withdrawn" in client.get(url("exam", dataset, exam.pk)).content
    assert client.get(url("api-exam", dataset, exam.pk)).json()["report_status"] == "withdrawn"
    assert counts_of(dataset).reports == 0
    assert client.get(url("api-label-set", dataset, label_set.pk)).json()["stale_after"]

    request_undo(withdrawal, admin)
    run_jobs()
    assert exam.reports.get().is_current
    assert not client.get(url("api-label-set", dataset, label_set.pk)).json()["stale_after"]
