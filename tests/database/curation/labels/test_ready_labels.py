import pytest

from catalog.undoing import request_undo
from tests.database.building import (
    command,
    label_rows,
    run_jobs,
)

TABLE = "study_id,subject_id,No Finding,Cardiomegaly,Lung Opacity\n1,7,,1.0,-1.0\n2,7,1.0,,0.0\n3,8,,-1.0,\n"


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ([], [[1, 1], [0, 0], [1, 0]]),
        (["--uncertain=absent"], [[1, 0], [0, 0], [0, 0]]),
        (["--uncertain=masked", "--blank=masked"], [[1, ""], ["", 0]]),
    ],
)
def test_a_table_of_labels_becomes_a_label_set_once(dataset, admin, tmp_path, options, labels):
    (tmp_path / "labels.csv").write_text(TABLE)
    made = [command("ingest", tmp_path, "--dataset=ward", *options)["label_set"] for _ in range(2)]
    header, *rows = label_rows(dataset.label_sets.get())
    assert (header[3:], [row[3:] for row in rows]) == (["cardiomegaly", "Lung Opacity"], labels)
    assert made[0] == made[1]
    assert dataset.findings.get(name="Lung Opacity").is_retired

    left = []
    for source in dataset.imports.reverse():
        request_undo(source, admin)
        run_jobs()
        left.append(dataset.label_sets.count())
    assert left == [1, 0]


def test_70_10_20_is_by_patient(dataset, tmp_path):
    rows = "".join(f"{exam},{exam // 2},1\n" for exam in range(4000))
    (tmp_path / "labels.csv").write_text(f"exam_id,patient_id,Mass\n{rows}")
    command("ingest", tmp_path, "--dataset=ward", "--split=70-10-20")
    shares = [
        dataset.patients.filter(split=split).count() / 2000
        for split in ("train", "validation", "test")
    ]
    assert shares == pytest.approx([0.7, 0.1, 0.2], abs=0.03)
