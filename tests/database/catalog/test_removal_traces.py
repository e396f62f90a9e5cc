from catalog.removal import find_patient, request_removal
from curation.language.decisions import Decision
from curation.rules.approval import write_rule
from tests.database.building import command, ingest, run_jobs


def remove(dataset, admin, exam_id):
    request_removal(find_patient(dataset, exam_id), admin)
    run_jobs()


def test_a_warning_no_longer_names_a_removed_patients_exam(dataset, admin):
    rows = [
        {"exam_id": "ACC-77", "patient_id": "007", "report": "Clear."},
        {"exam_id": "ACC-78", "patient_id": "7", "report": "Clear."},
    ]
    job = ingest(dataset, rows).job
    assert "ACC-77" in str(job.result)
    remove(dataset, admin, "ACC-77")
    job.refresh_from_db()
    assert "leading zeros" in str(job.result) and "ACC-77" not in str(job.result)


def test_an_older_tag_file_does_not_bring_back_a_rule_that_quoted_them(dataset, admin, tmp_path):
    ingest(
        dataset, [{"exam_id": "a1", "report": "Okapi bite."}, {"exam_id": "b1", "report": "Clear."}]
    )
    write_rule(dataset, admin, "", "okapi bite", Decision("neutral", {}))
    run_jobs()
    command("tags", "export", tmp_path / "tags.jsonl", "--dataset=ward")
    remove(dataset, admin, "a1")
    command("tags", "import", tmp_path / "tags.jsonl", "--dataset=ward")
    assert "okapi" not in str(list(dataset.rules.values()))
