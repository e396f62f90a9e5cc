import pytest

from tests.database.curation.cohorts.making import ingest_rows

COLUMNS = ("exam_id", "patient_id", "split", "age", "sex", "date", "site", "bmi", "report")
EXAMS = [
    ("a", "p1", "train", 17, "F", "2020-01-31", "North", 19, "Chest tube in place. Effusion."),
    ("b", "p1", "train", 18, "F", "2020-02-01", "north", "30,5", "Effusion. Big heart."),
    ("c", "p1", "train", "", "F", "", "", "", "Old tuberculosis."),
    ("d", "p2", "test", 65, "M", "2020-02-29", "South", 30, "Big heart."),
    ("e", "p2", "test", 64, "M", "1969-12-31", "=East", 41, "Clear."),
    (
        "f",
        "p3",
        "validation",
        0,
        "",
        "2020-03-01",
        "South",
        "",
        "Possible effusion. CHEST   TUBES.",
    ),
]


@pytest.fixture
def ward(dataset):
    ingest_rows(dataset, [dict(zip(COLUMNS, exam, strict=True)) for exam in EXAMS])
    return dataset
