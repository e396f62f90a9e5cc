import csv
import io

import pytest

from corpus.embargoes import impose_embargo
from curation.labels import exam_details
from curation.labels.attribute_bits import BITS
from curation.labels.detailed_exports import attributes_csv, chexpert_csv
from curation.labels.label_sets import erase_from_label_set
from curation.tagging.attributes import CHOICES
from tests.database.building import (
    build_labels,
    client_of,
    command,
    ingest,
    ingest_reports,
    sentence,
    tag,
    url,
)
from tests.database.curation.helpers import in_splits


def rows_of(chunks):
    return list(csv.reader(io.StringIO("".join(chunks))))


def test_every_choice_has_its_bits():
    assert {name: set(bits) for name, bits in BITS.items()} == {
        name: set(values) for name, values in CHOICES.items()
    }


def test_an_exams_sides_and_sizes_are_joined_and_frozen(dataset, curator, tmp_path):
    ingest_reports(
        dataset,
        "Small left pleural effusion. Large right pleural effusion.",
        "New right pneumothorax. No left pneumothorax. Cardiomegaly.",
        "The lungs are clear.",
    )
    file = tmp_path / "attributes.csv"
    command("labels", "--dataset=ward", "--trust=suggestions", "--attributes", file)
    header, *rows = rows_of([file.read_text()])
    assert header == ["exam_id", "finding", "side", "size", "change"]
    assert sorted(rows) == [
        ["e0", "pleural effusion", "both", "large", ""],
        ["e1", "cardiomegaly", "", "", ""],
        ["e1", "pneumothorax", "right", "", "new"],
    ]

    first, text = dataset.label_sets.get(), "New right pneumothorax."
    corrected = {sentence(dataset, text).pk: {"pneumothorax": {"side": "left", "change": ""}}}
    tag(dataset, curator, text, "pneumothorax", attributes=corrected)
    second = build_labels(dataset, trust="suggestions")
    assert rows_of(attributes_csv(first))[1:] == rows
    assert ["e1", "pneumothorax", "left", "", ""] in rows_of(attributes_csv(second))
    exam = dataset.exams.get(source_id="e1").pk
    found = [
        exam_details.exams_with_attributes(each, "pneumothorax", {"side": "left"})
        for each in (first, second)
    ]
    assert found == [[], [exam]]
    assert exam_details.attributes_of_exam(second, exam)["pneumothorax"]["side"] == "left"
    erase_from_label_set(second, [exam])
    assert [row[0] for row in rows_of(attributes_csv(second))[1:]] == ["e0"]


@pytest.mark.parametrize(("uncertain", "side"), [("present", "both"), ("absent", "right")])
def test_a_hedge_gives_a_side_only_where_it_gives_a_label(dataset, uncertain, side):
    ingest_reports(dataset, "Right pleural effusion. Possible left pleural effusion.")
    label_set = build_labels(dataset, trust="suggestions", uncertain=uncertain)
    assert rows_of(attributes_csv(label_set))[1][2] == side


def test_chexperts_columns_tell_uncertain_absent_and_unmentioned_apart(dataset):
    ingest_reports(
        dataset,
        "Cardiomegaly. Possible pleural effusion. No pneumothorax.",
        "No pneumothorax. Pacemaker in place.",
    )
    header, *rows = rows_of(chexpert_csv(build_labels(dataset, trust="suggestions")))
    assert len(header) == 3 + 14
    filled = [
        {name: cell for name, cell in zip(header[3:], row[3:], strict=True) if cell} for row in rows
    ]
    assert filled == [
        {"Cardiomegaly": "1", "Pleural Effusion": "-1", "Pneumothorax": "0"},
        {"No Finding": "1", "Pneumothorax": "0", "Support Devices": "1"},
    ]


def test_the_downloads_leave_out_a_withheld_split(dataset, admin):
    ingest(dataset, in_splits(train=["Left pneumothorax."], test=["Right pneumothorax."]))
    label_set = build_labels(dataset, trust="suggestions")
    impose_embargo("study", admin, dataset, "test")
    for route in ("download-attributes", "download-chexpert", "api-attributes", "api-chexpert"):
        content = client_of(admin).get(url(route, dataset, label_set.pk)).getvalue().decode()
        assert [row[0] for row in rows_of([content])[1:]] == ["train-0"]
