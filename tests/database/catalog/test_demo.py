import pytest
from django.conf import settings
from django.core.management import CommandError, call_command

from catalog.demo.corpus import PORTABLE, write_corpus
from catalog.demo.filling import fill_demo, waiting_readers
from catalog.demo.labelling import add_tagged_labels
from catalog.demo.outside_model import add_validated_model
from catalog.demo.reports import findings_stated
from common.refusal import Refusal
from tests.database import building
from tests.database.catalog.test_goals import actions, goals
from tests.database.loop.walking import every_row
from validation.reports.validations import delete_validation


def test_the_demo_shows_three_finished_jobs_and_a_second_start_adds_nothing(monkeypatch):
    def with_tiny_images(folder, exams):
        return write_corpus(folder, exams, side=32)

    monkeypatch.setattr("catalog.demo.filling.write_corpus", with_tiny_images)
    dataset = fill_demo(None, warn=pytest.fail)
    before = every_row()
    fill_demo(None, warn=pytest.fail)
    assert every_row() == before

    admin = building.member(dataset, "lead", "admin")
    assert list(actions(dataset, admin).values()) == [
        "See the labels",
        "Read the report",
        "Read the results",
    ]
    assert "Still open: “Cardiomegaly”" in goals(dataset, admin)["Run a reader study"].text
    assert len(waiting_readers(dataset)) == 3
    client = building.client_of(admin)
    check = client.get(building.url("label-check", dataset, dataset.label_checks.get().pk))
    assert "readers were simulated" in check.text
    results = client.get(building.url("study-results", dataset, dataset.studies.first().pk))
    assert "readers are simulated" in results.text


def test_no_one_is_simulated_on_real_data(dataset):
    with pytest.raises(Refusal, match="only on synthetic data"):
        add_tagged_labels(dataset)


def test_a_simulated_reader_finds_what_a_report_states_and_not_what_it_denies():
    report = (
        "No pneumothorax, small right pleural effusion. The heart is not enlarged. Mild scoliosis."
    )
    assert findings_stated(report) == ["pleural effusion", "scoliosis"]
    assert findings_stated("History of effusion. No focal consolidation.") == []


@pytest.mark.parametrize("name", [".", "exams.csv"])
def test_practice_files_never_replace_a_users_own(tmp_path, name):
    (tmp_path / "exams.csv").write_text("mine")
    with pytest.raises(CommandError, match="Name a new or empty folder"):
        call_command("demo", "--write-files", tmp_path / name)
    assert (tmp_path / "exams.csv").read_text() == "mine"


def test_the_demos_model_is_validated_once_and_says_that_it_is_simulated(dataset, admin):
    building.ingest_paths(dataset, write_corpus(settings.READROOM_HOME / "synthetic", 90, side=64))
    building.build_labels(dataset, trust="suggestions")
    add_validated_model(dataset)
    validation = dataset.validations.get()
    page = building.client_of(admin).get(building.url("validation", dataset, validation.pk))
    assert "Example vendor 1.0 (simulated) was tested" in page.text
    heart = validation.results.finding("cardiomegaly")
    assert heart.auc.low > 0.5 and not heart.threshold.is_from_these_exams
    assert PORTABLE in [group.name for group in heart.breakdowns[-1].groups]

    delete_validation(validation, admin)
    add_validated_model(dataset)
    assert not dataset.validations.exists()
