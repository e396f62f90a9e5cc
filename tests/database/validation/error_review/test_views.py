import csv
import io
import uuid

from tests.database.building import client_of, ingest_for_study, url
from tests.database.validation.error_review.reviewing import mark
from tests.database.validation.reports.validating import (
    eight_exams,
    outside_model,
    upload,
    validate,
)
from validation.error_review import walk_views
from validation.reports.validations import delete_validation


def test_the_viewer_gets_a_cell_in_batches_with_everyones_marks(
    dataset, validation, admin, curator, monkeypatch
):
    monkeypatch.setattr(walk_views, "CALLS_A_PAGE", 2)
    mark(validation, admin, "g", "label-wrong")
    mark(validation, curator, "f", "both-right")
    client = client_of(curator)
    address = url("review-errors", dataset, validation.pk, "mass", "true-negative")
    first = client.get(address).context
    assert [
        (each["score"], each["answer"], each["others"]) for each in first["setup"]["calls"]
    ] == [
        (0.05, "none", ["lead: both wrong"]),
        (0.1, "both-right", []),
    ]
    second = client.get(address, {"start": first["next_start"]}).context
    assert [each["score"] for each in second["setup"]["calls"]] == [0.2]
    assert second["next_start"] is None


def test_exams_without_an_image_come_last_and_say_what_to_do(dataset, admin):
    ingest_for_study(dataset)
    eight_exams(dataset)
    model = outside_model(dataset, {"mass": {"a": 0.1, "test-exam-0": 0.2}}, "B", threshold=0.5)
    reference = upload(dataset, "exam_id,mass\na,1\ntest-exam-0,1").reference
    validation = validate(model, kind="upload", reference=reference)
    client = client_of(admin)
    page = client.get(url("review-errors", dataset, validation.pk, "mass", "false-negative"))
    calls = page.context["setup"]["calls"]
    assert [each["score"] for each in calls] == [0.2, 0.1]
    cards = [client.get(url("reviewed-exam", dataset, each["exam"])).text for each in calls]
    assert ["no image either" in card for card in cards] == [False, True]


def test_a_program_lists_marks_and_reads_the_figures(dataset, validation, admin):
    client = client_of(admin)
    cell = url("api-cell-exams", dataset, validation.pk, "mass", "true-positive")
    first = client.get(cell, {"limit": 1}).json()
    [second] = client.get(first["next"]).json()["results"]
    assert (first["results"][0]["exam_id"], second["exam_id"]) == ("a", "b")
    given = {"exam": second["exam"], "finding": "mass", "answer": "label-wrong"}
    client.post(url("api-error-marks", dataset, validation.pk), given, "application/json")
    review = client.get(url("api-error-review", dataset, validation.pk, "mass")).json()
    assert [review[which]["false_positives"] for which in ("original", "reviewed")] == [1, 2]

    page = " ".join(client.get(url("error-review", dataset, validation.pk, "mass")).text.split())
    assert "from 66.7% to 50.0%" in page and "flatters the model" in page
    table = client.get(url("error-marks", dataset, validation.pk)).getvalue().decode()
    [row] = csv.DictReader(io.StringIO(table))
    assert (row["exam_id"], row["label"], row["outcome"]) == ("b", "1", "label-wrong")


def test_a_mark_for_a_deleted_validation_is_refused_so_that_it_stops_waiting(
    dataset, validation, admin
):
    address = url("mark-error", dataset, validation.pk)
    delete_validation(validation, admin)
    given = {"key": str(uuid.uuid4()), "exam": 1, "finding": "mass", "answer": "none"}
    answer = client_of(admin).post(address, given, "application/json")
    assert answer.status_code == 400 and "deleted" in answer.json()["error"]
