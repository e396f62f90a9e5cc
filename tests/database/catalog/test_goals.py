"""The home page: each goal's one next action, as a dataset goes along."""

from bs4 import BeautifulSoup

from review import studies
from tests.database import building
from tests.database.building import client_of, member, url
from tests.database.curation.helpers import refresh
from tests.database.validation.scores.scoring import import_scores, score_every_exam

LABEL, VALIDATE, STUDY = "Label an archive", "Validate a model", "Run a reader study"


def goals(dataset, user):
    page = BeautifulSoup(client_of(user).get(url("dataset", dataset)).content, "html.parser")
    return {section["aria-label"]: section for section in page.select(".goals > section")}


def actions(dataset, user):
    found = goals(dataset, user).items()
    return {name: " ".join(goal.div.text.split()) for name, goal in found}


def test_an_empty_dataset_asks_each_goal_for_what_it_needs(dataset, admin, curator):
    assert actions(dataset, admin) == {
        LABEL: "Next: Import reports",
        VALIDATE: "Next: Import exams",
        STUDY: "Next: Import images",
    }
    waiting = "The next step is an admin\u2019s."
    assert actions(dataset, curator) == {LABEL: waiting, VALIDATE: waiting}


def test_validating_needs_neither_tags_nor_images(dataset, admin):
    building.ingest(
        dataset, [{"exam_id": "1", "report": "Mass."}, {"exam_id": "2", "report": "Hm."}]
    )
    assert actions(dataset, admin)[VALIDATE] == "Next: Build labels from the reports"
    building.build_labels(dataset, trust="suggestions")
    assert actions(dataset, admin)[VALIDATE] == "Next: Add the model\u2019s scores"
    import_scores(dataset, score_every_exam(dataset), "Vendor")
    assert actions(dataset, admin) == {
        LABEL: "Next: Tag sentences",
        VALIDATE: "Next: Validate the model",
        STUDY: "Next: Import images",
    }


def test_an_empty_label_set_completes_no_step(dataset, admin):
    building.ingest(dataset, [{"exam_id": "1", "report": "Mass."}])
    building.build_labels(dataset)
    assert "They cover no exam." in goals(dataset, admin)[LABEL].text
    assert actions(dataset, admin)[VALIDATE] == "Next: Build labels from the reports"


def test_labels_are_built_again_after_a_tag_and_then_checked(dataset, admin):
    building.ingest(dataset, [{"exam_id": "1", "report": "Okapi."}])
    building.build_labels(dataset, trust="suggestions")
    building.tag(dataset, admin, "Okapi.", "mass")
    refresh(dataset)
    assert actions(dataset, admin)[LABEL] == "Next: Build the labels again"
    building.build_labels(dataset)
    assert actions(dataset, admin)[LABEL] == "Next: Check the labels"


def test_a_study_is_followed_to_its_results_and_closes_validation_to_its_readers(dataset, admin):
    building.ingest_for_study(dataset)
    building.build_labels(dataset, trust="suggestions")
    assert actions(dataset, admin)[STUDY] == "Next: Design the study"
    both = member(dataset, "both", "admin", "reader")
    study = building.open_study(dataset, admin, [both, member(dataset, "other", "reader")])
    assert actions(dataset, admin)[STUDY] == "Next: See who is behind"
    assert "0 of 2 have finished." in goals(dataset, admin)[STUDY].text
    assert "closed while you are a reader" in actions(dataset, both)[VALIDATE]
    client = client_of(both)
    for goal in goals(dataset, both).values():
        for link in goal.select("a:not([target])"):
            assert client.get(link["href"]).status_code == 200, link.text
    studies.close_study(study, admin)
    assert actions(dataset, admin)[STUDY] == "Read the results"
