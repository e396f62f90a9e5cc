import json
import uuid
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.utils import timezone

from accounts.models import Dataset, User
from catalog.datasets import found_or_created
from curation.language.decisions import Decision
from curation.ontology.findings import Ontology, merge_or_retire, save_finding
from curation.rules import approval
from curation.tagging.tags import undo_tags
from tests.database.building import (
    build_labels,
    client_of,
    command,
    ingest_reports,
    labels_of,
    member,
    run_jobs,
    tag,
    url,
)
from tests.database.curation.helpers import form_on, text_of

REPORTS = ("Big ticker. Odd spot.", "Odd spot. All fine.", "Wet lungs.", "All fine.", "Who knows.")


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
        ([wrong], "own list lacks"),
    ):
        exported.write_text("\n".join(lines + ending))
        with pytest.raises(CommandError, match=cause):
            command("tags", "import", exported, "--dataset=other")
    assert not Dataset.objects.get(slug="other").findings.filter(name="spot").exists()


def test_an_import_keeps_local_findings_and_decisions_unless_told_to_overwrite(
    dataset, admin, exported
):
    mass, rule = dataset.findings.get(key="mass"), dataset.rules.get(name="Fine")
    shipped, mass.definition = mass.definition, "Our own words"
    save_finding(mass, admin)
    approval.revoke_rule(rule, admin)
    dataset.rules.filter(pk=rule.pk).update(decided_at=timezone.now() - timedelta(days=1))

    def stored():
        return dataset.findings.get(key="mass").definition, dataset.rules.get(pk=rule.pk).state

    result = command("tags", "import", exported, "--dataset=ward")
    assert stored() == ("Our own words", "revoked")
    assert [(each["key"], each["in_file"]) for each in result["finding_differences"]] == [
        ("mass", shipped)
    ]
    assert result["rule_differences"] == [
        {"rule": rule.pk, "here": "revoked", "in_file": "approved"}
    ]
    command("tags", "import", exported, "--dataset=ward", "--overwrite")
    assert stored() == (shipped, "approved")


def test_the_page_asks_whoever_imported_about_the_differences(admin, exported):
    other = found_or_created("other")
    importer, colleague = (client_of(member(other, name, "admin")) for name in ("one", "two"))
    mass = other.findings.get(key="mass")
    mass.definition = "Our own words"
    save_finding(mass, admin)
    address = url("transfer-tags", other)
    importer.post(address, {"file": SimpleUploadedFile("tags.jsonl", exported.read_bytes())})
    run_jobs()
    asked = importer.get(address)
    assert "Our own words" in text_of(asked)
    assert "last import" not in text_of(colleague.get(address))
    assert other.findings.get(key="nodule").name == "nodule"

    for _ in range(2):
        answer = importer.post(
            url("take-differences", other, asked.context["job"].pk), form_on(asked, "seen")
        )
        assert answer.status_code == 302
    assert Ontology(other).describe(Decision("positive", {"granuloma": "present"})) == "spot"
    assert mass.versions.filter(definition="Our own words").count() == 1
