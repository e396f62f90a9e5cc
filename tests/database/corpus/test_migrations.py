import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from catalog.undoing import request_undo
from corpus.identity import pseudonym_of
from corpus.models import Import
from tests.database.building import run_jobs

AS_IN_THE_FIRST_RELEASE = [("corpus", "0002_rename_holdings")]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("undone", "left"),
    [
        ("second", (None, "F", "exam:a", "train", ["Clear."], 0)),
        ("first", (40, "", "patient:p", "test", ["Mass."], 1)),
    ],
)
def test_imports_that_the_first_release_stored_can_be_undone(
    dataset, admin, monkeypatch, undone, left
):
    monkeypatch.setattr("jobs.dispatch._wake_worker", lambda job: None)
    executor = MigrationExecutor(connection)
    executor.migrate(AS_IN_THE_FIRST_RELEASE)
    try:
        store_two_imports(executor.loader.project_state(AS_IN_THE_FIRST_RELEASE).apps, dataset)
    finally:
        call_command("migrate", verbosity=0)
    request_undo(Import.objects.get(name=undone), admin)
    run_jobs()
    exam, patient = dataset.exams.get(), dataset.patients.get()
    age, sex, key, split, texts, images = left
    assert (exam.age, exam.sex, exam.images.count()) == (age, sex, images)
    assert (patient.pseudonym, patient.split) == (pseudonym_of(key), split)
    assert [(r.text, r.is_current) for r in exam.reports.all()] == [(text, True) for text in texts]


def store_two_imports(apps, dataset):
    """The second named the patient, gave the age, amended the report and added an image."""

    def create(model, **fields):
        return apps.get_model("corpus", model).objects.create(**fields)

    first, second = (
        create(
            "Import",
            dataset_id=dataset.pk,
            name=name,
            paths=[],
            job_id=dataset.jobs.create(kind="import", state="done").pk,
        )
        for name in ("first", "second")
    )
    patient = create(
        "Patient", dataset_id=dataset.pk, pseudonym=pseudonym_of("patient:p"), split="test"
    )
    exam = create(
        "Exam",
        dataset_id=dataset.pk,
        patient=patient,
        source_id="a",
        added_by=first,
        age=40,
        sex="F",
    )
    before = {"source_id": "a", "study_uid": "", "age": None, "sex": "F", "date": None}
    before.update(pseudonym=pseudonym_of("exam:a"), split="train")
    create("Completion", source=second, exam=exam, before=before)
    create("Report", exam=exam, added_by=first, text="Clear.", is_current=False, splitter_version=1)
    create("Report", exam=exam, added_by=second, text="Mass.", splitter_version=1)
    create("Image", exam=exam, added_by=second, view="frontal", path="/a.png", width=1, height=1)
