"""Labels and tags on their way in and out."""

import json
import uuid

import pytest
from django.core.management import CommandError

from accounts.models import Dataset, User
from catalog.datasets import found_or_created
from catalog.undoing import request_undo
from curation.labels.datasheets import datasheet
from curation.labels.label_exports import labels_csv
from curation.language.decisions import Decision
from curation.ontology.findings import merge_or_retire
from curation.rules import approval
from curation.tagging.tags import undo_tags
from tests.database.building import (
    build_labels,
    command,
    ingest,
    ingest_reports,
    label_rows,
    labels_of,
    member,
    run_jobs,
    tag,
)

TABLE = "study_id,subject_id,No Finding,Cardiomegaly,Lung Opacity\n1,7,,1.0,-1.0\n2,7,1.0,,0.0\n3,8,,-1.0,\n"
REPORTS = ("Big ticker. Odd spot.", "Odd spot. All fine.", "Wet lungs.", "All fine.", "Who knows.")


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

    request_undo(dataset.imports.last(), admin)
    run_jobs()
    assert not dataset.label_sets.exists()


def test_70_10_20_is_by_patient(dataset, tmp_path):
    rows = "".join(f"{exam},{exam // 2},1\n" for exam in range(4000))
    (tmp_path / "labels.csv").write_text(f"exam_id,patient_id,Mass\n{rows}")
    command("ingest", tmp_path, "--dataset=ward", "--split=70-10-20")
    shares = [
        dataset.patients.filter(split=split).count() / 2000
        for split in ("train", "validation", "test")
    ]
    assert shares == pytest.approx([0.7, 0.1, 0.2], abs=0.03)


def test_an_exported_label_set_comes_back_the_same_and_stays_text(dataset, admin, tmp_path):
    texts = {
        '=HYPERLINK("x")': "Possible nodule. Mass.",
        "a,b": "Clear lungs.",
        "007": "Cardiomegaly.",
    }
    ingest(dataset, [{"exam_id": exam, "report": text} for exam, text in texts.items()])
    label_set = build_labels(dataset, trust="suggestions", uncertain="masked")
    (tmp_path / "labels.csv").write_text("".join(labels_csv(label_set)))
    assert '\n"\'=HYPERLINK(""x"")",P' in (tmp_path / "labels.csv").read_text()
    assert labels_of(label_set)['\'=HYPERLINK("x")'] == {"nodule": "", "mass": 1}
    assert "| suggestions | 2 |" in datasheet(label_set)

    command("ingest", tmp_path / "labels.csv", "--dataset=other")
    there = label_rows(Dataset.objects.get(slug="other").label_sets.get())
    assert [row[:1] + row[2:] for row in there] == [
        row[:1] + row[2:] for row in label_rows(label_set)
    ]


@pytest.fixture
def exported(dataset, admin, curator, tmp_path):
    """A dispute, an adjudication, an undo, a rule, a merge and a rename."""
    ingest_reports(dataset, *REPORTS)
    tag(dataset, curator, "Big ticker.", "cardiomegaly?")
    tag(dataset, curator, "Odd spot.", "mass")
    tag(dataset, admin, "Odd spot.", "granuloma", adjudicates=True)
    undo_tags(dataset, curator, tag(dataset, curator, "Wet lungs.", "negative"), uuid.uuid4())
    tag(dataset, curator, "Who knows.", "ambiguous")
    tag(dataset, admin, "Who knows.", "neutral")
    rule = approval.write_rule(dataset, admin, "Fine", "all fine", Decision("negative", {}))
    run_jobs()
    approval.approve_rule(rule, admin)
    dataset.findings.filter(key="nodule").update(name="spot")
    merge_or_retire(
        dataset.findings.get(key="granuloma"), admin, into=dataset.findings.get(key="nodule")
    )
    command("tags", "export", tmp_path / "tags.jsonl", "--dataset=ward")
    return tmp_path / "tags.jsonl"


def test_tags_give_the_same_labels_on_another_site_even_before_its_reports(dataset, exported):
    expected = {"e0": {"cardiomegaly": 1, "spot": 1}, "e1": {"spot": 1}, "e3": {}}
    assert labels_of(build_labels(dataset)) == expected
    for user in User.objects.all():  # Now they are only namesakes.
        User.objects.filter(pk=user.pk).update(uid=uuid.uuid4())

    added = [command("tags", "import", exported, "--dataset=other")["tags"] for _ in range(2)]
    other = Dataset.objects.get(slug="other")
    ingest_reports(other, *REPORTS)
    assert (added, labels_of(build_labels(other))) == ([7, 0], expected)
    kept = ("sentence__text", "kind", "findings", "is_adjudication", "undoes", "created_at")
    assert list(other.tags.values_list(*kept)) == list(dataset.tags.values_list(*kept))
    assert set(other.tags.values_list("user__username", "user__is_active")) == {
        ("lead.imported", False),
        ("tagger.imported", False),
    }


def test_an_older_imported_tag_does_not_overrule_its_authors_newer_one(dataset, curator, exported):
    other = ingest_reports(found_or_created("other"), *REPORTS).dataset
    tag(other, member(other, "tagger", "curator"), "Big ticker.", "mass")
    command("tags", "import", exported, "--dataset=other")
    assert labels_of(build_labels(other))["e0"] == {"mass": 1, "granuloma": 1}


def test_a_tag_file_that_is_cut_short_or_wrong_adds_nothing(exported):
    *lines, last = exported.read_text().splitlines()
    wrong = json.dumps(json.loads(last) | {"findings": {"unicorn": "present"}})
    for ending, cause in (
        ([], "should hold 7 tags"),
        (["{"], "Line 8"),
        ([wrong], "ontology lacks"),
    ):
        exported.write_text("\n".join(lines + ending))
        with pytest.raises(CommandError, match=cause):
            command("tags", "import", exported, "--dataset=other")
    assert not Dataset.objects.get(slug="other").findings.filter(name="spot").exists()
