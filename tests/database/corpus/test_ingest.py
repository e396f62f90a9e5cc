from catalog.importing import create_import, start_import
from corpus.formats.records import ReadOptions
from corpus.storing import store_batch
from jobs.dispatch import retry
from tests.database.building import (
    ingest,
    member,
    run_jobs,
    write_table,
)
from tests.dicoms import dicom

ROWS = [
    {
        "exam_id": "1",
        "patient_id": "mrn-77",
        "report": "Clear lungs. No edema.",
        "frontal": 1,
        "lateral": 2,
    },
    {
        "exam_id": "2",
        "patient_id": "mrn-77",
        "report": "CLEAR LUNGS",
        "frontal": dicom([[0, 9], [5, 7]]),
    },
    {"exam_id": "3", "frontal": 3},
]


def test_ingesting_twice_adds_nothing(dataset):
    assert ingest(dataset, ROWS).job.result == {
        "attribute_columns": [],
        "columns_left_out": {},
        "exams": 3,
        "reports": 2,
        "images": 4,
        "rejected": 0,
        "set_aside": 0,
        "skipped": 0,
        "warnings": [],
    }
    assert ingest(dataset, ROWS).job.result == {
        "attribute_columns": [],
        "columns_left_out": {},
        "exams": 0,
        "reports": 0,
        "images": 0,
        "rejected": 0,
        "set_aside": 0,
        "skipped": 0,
        "warnings": [],
    }
    assert (dataset.patients.count(), dataset.sentences.count()) == (2, 2)
    assert "mrn-77" not in str(list(dataset.patients.values()))


def test_bad_rows_and_files_are_listed_with_their_causes_and_the_rest_goes_in(dataset):
    rows = [
        {"exam_id": "1", "report": "Clear.", "frontal": "gone.png", "lateral": b"not a picture"},
        {"exam_id": "1", "report": "Other words."},
        {"exam_id": "", "report": "Clear."},
        {"exam_id": "4", "report": "word " * 20_000},
        {"exam_id": "5", "report": "Null\0byte."},
    ]
    assert dict(ingest(dataset, rows).rejections.values_list("item", "cause")) == {
        "gone.png": "the file is missing",
        "1-lateral.png": "the file is not a PNG, JPEG or DICOM image",
        "exams.csv, line 3": "an earlier row has the same exam id and another report",
        "exams.csv, line 4": "the exam id is empty",
        "exams.csv, line 5": "the report is over 50,000 characters, the limit",
    }
    assert sorted(dataset.exams.values_list("source_id", flat=True)) == ["1", "5"]


def test_a_killed_import_goes_on_where_it_stopped_unless_its_file_has_changed(dataset, monkeypatch):
    monkeypatch.setattr("corpus.ingest.BATCH_SIZE", 2)
    stored, admin = [], member(dataset, "lead", "admin")

    def dies_on_the_third(source, arrivals, used_by):
        stored.append([arrival.record.exam_id for arrival in arrivals])
        if len(stored) == 3:
            raise MemoryError
        return store_batch(source, arrivals, used_by)

    monkeypatch.setattr("corpus.ingest.store_batch", dies_on_the_third)
    for prefix, resumed in (("a", [["a4"]]), ("b", [["b0"], ["b2", "b3"], ["b4"]])):
        stored.clear()
        table = write_table(
            [{"exam_id": f"{prefix}{n}", "report": "Clear." * (n != 1)} for n in range(5)]
        )
        job, refresh = start_import(create_import(dataset, [table], ReadOptions()), None)
        run_jobs(may_fail=True)
        refresh.refresh_from_db()
        assert refresh.state == "cancelled"
        if prefix == "b":
            table.write_text(table.read_text().replace("Clear", "Edema", 1))
        retry(job, admin)
        run_jobs()
        job.refresh_from_db()
        refresh.refresh_from_db()
        assert (stored[3:], refresh.state) == (resumed, "done")
        assert (job.result["exams"], job.result["rejected"]) == (4, 1)
