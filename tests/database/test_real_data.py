import csv
import gzip

import pytest

from accounts.models import Dataset
from corpus.images import first_images
from corpus.models import Image, Report
from tests.database.building import build_labels, command, label_rows, labels_of
from tests.database.world import TINY


def test_open_i_goes_in_whole_and_gives_labels(real_data, tmp_path):
    result = command("ingest", real_data / "open-i", "--dataset", "open-i")
    assert (result["exams"], result["reports"], result["images"]) == (2896, 2874, 5571)
    assert [each["cause"] for each in result["rejected"]] == ["the file is missing"] * 33
    assert not any(
        (real_data / "open-i/images" / each["item"]).exists() for each in result["rejected"]
    )
    assert not Report.objects.filter(text__contains="Cardiomegaly/").exists()

    assert command("labels", "--dataset", "open-i")["exams"] == 0
    labels = command(
        "labels", "--dataset", "open-i", "--trust", "suggestions", "--csv", tmp_path / "l.csv"
    )
    header, *rows = (tmp_path / "l.csv").read_text().splitlines()
    assert header.startswith("exam_id,patient_id,split,abnormal aorta,aortic calcification,")
    assert len(rows) == labels["exams"] == labels["normal"] + labels["abnormal"] > 2500


@pytest.mark.parametrize(
    ("name", "added", "rejected"),
    [("hl7", (10, 10, 0), 0), ("large-pairs", (13, 0, 26), 0), ("dicom", (5, 2, 6), 3)],
)
def test_each_small_set_goes_in(real_data, name, added, rejected):
    result = command("ingest", real_data / name, "--dataset", name)
    assert (result["exams"], result["reports"], result["images"]) == added
    assert len(result["rejected"]) == rejected
    assert Image.objects.filter(view="lateral").count() == 13 * (name == "large-pairs")
    stored = " ".join(Report.objects.values_list("text", flat=True)).lower()
    assert not [
        word for word in ("parsons", "gallagher", "7795083554", "1992-07-19") if word in stored
    ]


def test_yaos_experiment_is_two_commands(real_data):
    folder = real_data / "chestx-ray14"
    result = command("ingest", folder, "--dataset", "nih")
    assert (result["exams"], result["images"]) == (621, 621)
    causes = {each["item"]: each["cause"] for each in result["rejected"]}
    assert causes.pop("BBox_List_2017.csv.gz")  # It is not used, and so it is listed.
    assert [cause[:7] for cause in causes.values()] == [f"{112_120 - 621:,}"]

    header, *rows = label_rows(Dataset.objects.get().label_sets.get())
    test = set((folder / "test_list.txt").read_text().split())
    assert all((split == "test") == (exam in test) for exam, _, split, *_ in rows)
    assert len({row[1] for row in rows}) == len({(row[1], row[2]) for row in rows})
    with gzip.open(folder / "Data_Entry_2017_v2020.csv.gz", "rt") as file:
        given = {row[0]: set(row[1].replace("_", " ").split("|")) for row in csv.reader(file)}
    for exam, _, _, *labels in rows:
        present = {name for name, label in zip(header[3:], labels, strict=True) if label}
        assert (present or {"No Finding"}) == given[exam]

    settings = [f"--set={key}={value}" for key, value in (TINY | {"epoch_batches": "2"}).items()]
    assert (
        len(command("train", "--dataset", "nih", "--preset", "yao-b1", *settings)["test"]["auc"])
        == 14
    )


def test_awkward_statuses_and_images_give_the_results_of_their_readme(real_data):
    folder = real_data / "awkward"
    messages = (
        "addendum-by-status",
        "addendum-with-impression",
        "withdrawn",
        "pending",
        "preliminary-after-final",
    )
    paths = [folder / "hl7" / f"{name}.hl7" for name in messages]
    result = command("ingest", *paths, folder / "tables/statuses.csv", "--dataset", "statuses")
    assert (result["exams"], result["reports"]) == (8, 5)
    labels = labels_of(build_labels(Dataset.objects.get(), trust="suggestions"))
    all_three = {"cardiomegaly", "pleural effusion", "rib fracture"}
    assert {exam: set(found) for exam, found in labels.items()} == {
        "ADD1": all_three,
        "ADD2": all_three,
        "PRE": set(),
        "ST1": {"cardiomegaly", "rib fracture"},
        "ST2": set(),
    }

    for name, frontals in (
        ("raw-and-processed", ["2.dcm"]),
        ("overlay-and-original", ["2.dcm"]),
        ("knee.dcm", []),
    ):
        command("ingest", folder / "dicom" / name, "--dataset", name)
        chosen = first_images(Dataset.objects.get(name=name).exams.all())
        assert [own["frontal"].name for own in chosen.values()] == frontals
