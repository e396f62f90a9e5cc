import pytest

from common.refusal import Refusal
from curation.checks.errors import reveal_errors
from curation.checks.reading import adjudicate, save_reading
from curation.checks.reference_tables import check_from_table, upload_readings
from curation.checks.references import read_reports
from tests.database.building import build_labels, client_of, ingest_reports, tag, url
from tests.database.curation.checks.checking import draw, table


def test_a_table_is_a_check_of_its_own_exams_and_says_what_it_passed_over(dataset, curator):
    ingest_reports(dataset, "Alpha.", "Beta.", "Gamma.")
    tag(dataset, curator, "Alpha.", "mass nodule")
    build_labels(dataset)
    client = client_of(curator)
    text = "Our reference\nExam ID;MASS;Pleural_Effusion;okapi\ne0;1;0;1\n\ne1;1;-1;0\nx;0;0;0\n"
    form = {"name": "Ours", "file": table(text)}
    upload = client.post(url("api-upload-label-check", dataset), form).json()
    assert (upload["reports"], upload["unmatched_lines"], upload["unknown_columns"]) == (
        2,
        [6],
        ["okapi"],
    )
    figures = client.get(url("api-label-figures", dataset, upload["label_check"]["id"])).json()
    overall = figures["measurement"]["overall"]
    # The table says nothing of nodules, so that label is neither right nor wrong.
    assert (overall["right"], overall["missed"], overall["wrong"]) == (1, 1, 0)


def test_an_upload_keeps_what_its_empty_cells_do_not_mention(dataset, curator):
    ingest_reports(dataset, "Alpha.")
    check = draw(dataset, curator)
    save_reading(check.sample.get(), curator, {"mass": "present", "nodule": "present"})
    upload_readings(check, curator, table("exam_id,mass,nodule,granuloma\ne0,,0,1\n"))
    assert read_reports(check)[0].reference == {"mass": "present", "granuloma": "present"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("exam_id,mass\ne0,maybe\n", "line 2: mass must be 1, 0, -1 or empty"),
        ("exam_id,mass\ne0,1\ne0,0\n", "line 3 contradicts line 2"),
        ("exam_id,okapi\ne0,1\n", "named after a finding"),
        ("exam_id,mass\nother,1\n", "No exam id in the table"),
        ("exam_id,mass\ne0,\n", "has no answers"),
    ],
)
def test_a_table_that_cannot_be_used_stores_nothing(dataset, curator, text, cause):
    ingest_reports(dataset, "Alpha.")
    with pytest.raises(Refusal, match=cause):
        check_from_table(dataset, curator, "Ours", table(text))
    assert not dataset.label_checks.exists()


def test_settling_one_finding_leaves_those_that_no_table_answered(dataset, admin, curator):
    ingest_reports(dataset, "Alpha.")
    check = draw(dataset, curator, readers=2)
    upload_readings(check, curator, table("exam_id,mass\ne0,1\n"))
    upload_readings(check, admin, table("exam_id,mass\ne0,0\n"))
    adjudicate(check.sample.get(), admin, {})
    reference = read_reports(check)[0].reference
    assert (reference.get("mass"), reference["nodule"]) == (None, "not answered")


def test_a_table_whose_errors_were_seen_is_not_independent_when_uploaded_again(dataset, curator):
    ingest_reports(dataset, "Alpha.", "Beta.")

    def uploaded(name, exam):
        return check_from_table(
            dataset, curator, name, table(f"exam_id,mass\n{exam},1")
        ).label_check

    reveal_errors(uploaded("First", "e0"), curator)
    assert uploaded("Again", "e0").errors_seen_at
    assert not uploaded("Other reports", "e1").errors_seen_at
