import pytest

from corpus.models import Image, Report
from tests.database.building import (
    ingest,
    ingest_paths,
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
