import pytest

from common.refusal import Refusal
from corpus.embargoes import impose_embargo
from review import grading, references, studies, tables
from tests.database import building
from tests.database.building import client_of, grade, run_jobs
from tests.database.review.steps import address, csv_rows


def test_the_aid_comes_only_after_the_unaided_answer_and_locks_it(world):
    assignment = world.open.assignments.get(user=world.both)
    assert (
        b'"score"'
        not in client_of(world.both).get(building.url("read", world.dataset, world.open.pk)).content
    )
    for too_soon in (
        lambda: grading.reveal_aid(assignment, 0),
        lambda: grade(assignment, 0, "present", rating=5, aided=True),
        lambda: grade(assignment, 0, "present"),
    ):
        with pytest.raises(Refusal):
            too_soon()
    grade(assignment, 0, "absent", rating=2)
    [aid] = grading.reveal_aid(assignment, 0)
    assert 0 < aid["score"] < 1
    assert len(aid["heat"]) == 2
    with pytest.raises(Refusal, match="locked"):
        grade(assignment, 0, "present", rating=5)


def test_an_aided_study_is_analysed_against_its_reference_and_other_runs_are_post_hoc(
    world, tmp_path
):
    study, admin = world.open, world.people["admin"]
    truth = {case.pk: number % 2 for number, case in enumerate(study.cases.all())}
    for assignment in study.assignments.all():
        for position, case in enumerate(assignment.order):
            grade(assignment, position, "absent", rating=3)
            grading.reveal_aid(assignment, position)
            grade(
                assignment,
                position,
                ("absent", "present")[truth[case]],
                rating=1 + 5 * truth[case],
                aided=True,
            )
    studies.close_study(study, admin)
    lines = [f"{case.exam.source_id},cardiomegaly,{truth[case.pk]}" for case in study.cases.all()]
    (tmp_path / "truth.csv").write_text("\n".join(["case,finding,truth", *lines]))
    references.upload_reference(study, admin, tmp_path / "truth.csv")
    studies.compare_run(study, admin, world.run)
    run_jobs()
    [row] = world.dataset.studies.get(pk=study.pk).results
    assert (row["aid"]["mrmc"]["auc"], row["aid"]["better"], row["aid"]["worse"]) == (
        [1, 0.5],
        6,
        0,
    )
    assert row["threshold_basis"].startswith("readers' grades on 8 validation cases")
    assert row["post_hoc"][0]["model_aar"] == row["model_aar"]
    assert (
        b"post hoc"
        in client_of(admin).get(building.url("study-results", world.dataset, study.pk)).content
    )
    for table in tables.TABLES:
        rows = csv_rows(client_of(admin).get(address("study-table", study, table)))
        assert rows or table == "repeats"
        assert all(None not in row and None not in row.values() for row in rows)


def test_a_models_thresholds_are_withheld_from_a_reader_of_the_validation_split(world):
    admin = world.people["admin"]
    page = address("study", world.open)
    assert b"validation cases" in client_of(admin).get(page).content
    impose_embargo("study:0", admin, world.dataset, "validation")
    assert b"validation cases" not in client_of(admin).get(page).content
    assert client_of(admin).get(address("grades", world.open)).status_code == 403
