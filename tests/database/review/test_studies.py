import pytest

from common.refusal import Refusal
from corpus.embargoes import withheld_splits
from curation.models import TextSearch
from jobs.models import Job
from review import questions, studies
from review.models import Study
from tests.database.building import client_of, draft_study, grade, open_study, run_jobs, url
from tests.database.review.steps import address, close, hidden, text_of

DESIGN = {"title": "Hearts", "findings": ["cardiomegaly"], "positives": 2, "randoms": 4}


def test_opening_freezes_the_design_and_closing_lifts_the_embargo(dataset, admin, readers):
    study = open_study(dataset, admin, readers)
    study.margin = 0.2
    for change in (
        lambda: studies.save_draft(study, admin, []),
        lambda: questions.change_question(study.questions.get(), admin, "heart", 0.5),
        lambda: studies.draw_again(study, admin),
        lambda: studies.delete_draft(study, admin),
    ):
        with pytest.raises(Refusal, match="is open"):
            change()
    assert withheld_splits(readers[0], dataset) == {"test"}
    assert close(study)["readers_aar"] is None
    assert withheld_splits(readers[0], dataset) == set()


def test_a_replaced_readers_grades_stay_and_count(dataset, admin, readers):
    study = open_study(dataset, admin, readers[:2])
    leaver, stayer = study.assignments.all()
    grade(leaver, 0, "present")
    grade(stayer, stayer.order.index(leaver.order[0]), "present")
    newcomer = studies.assign(study, admin, readers[2], replaces=leaver)
    assert sorted(newcomer.order) == sorted(leaver.order)
    assert withheld_splits(readers[2], dataset) == {"test"}
    with pytest.raises(Refusal, match="taken your place"):
        grade(leaver, 1, "present")
    assert close(study)["cases"] == 1


def test_a_repeated_api_call_makes_no_second_study_and_another_design_does(dataset, admin, readers):
    client = client_of(admin)

    def draft(**changes):
        body = {**DESIGN, **changes}
        return client.post(url("api-studies", dataset), body, "application/json").json()["id"]

    assert draft() == draft()
    assert len({draft(), draft(seed=7), draft(title="Other"), draft(findings=["mass"])}) == 4


def test_each_step_sent_twice_ends_on_the_right_page_with_a_plain_message(dataset, admin, readers):
    study, doomed = draft_study(dataset, admin), draft_study(dataset, admin)
    leaver = studies.assign(study, admin, readers[2])
    studies.assign(study, admin, readers[1])
    client = client_of(admin)
    page = address("study", study)
    for route, form, ends_on, message in (
        (address("assign-reader", study), {"user": readers[0].pk}, page, "already a reader"),
        (address("unassign-reader", study, leaver.pk), {}, page, "removed already"),
        (address("open-study", study), {}, page, "is open already"),
        (address("delete-draft", study), {}, page, "is open already"),
        (address("close-study", study), {}, address("study-results", study), "closed already"),
        (address("delete-draft", doomed), {}, url("studies", dataset), "has been deleted"),
        (address("open-study", doomed), {}, url("studies", dataset), "has been deleted"),
    ):
        client.post(route, form, follow=True)
        second = client.post(route, form, follow=True)
        assert (second.status_code, second.redirect_chain[-1][0]) == (200, ends_on)
        assert message in text_of(second)
    assert dataset.jobs.filter(kind=studies.ANALYSE).count() == 1


def test_a_study_is_not_opened_from_a_page_that_showed_an_earlier_design(dataset, admin, readers):
    study = draft_study(dataset, admin)
    for reader in readers:
        studies.assign(study, admin, reader)
    client = client_of(admin)
    seen = hidden(client.get(address("study", study)), "seen")
    questions.change_question(study.questions.get(), admin, "lungs", None)
    run_jobs()
    refused = client.post(address("open-study", study), {"seen": seen}, follow=True)
    assert "still a draft" in text_of(refused)
    client.post(address("open-study", study), {"seen": hidden(refused, "seen")})
    assert Study.objects.get().state == "open"


def test_a_draft_blocks_undoing_its_import_until_it_is_deleted(dataset, admin, readers):
    study = draft_study(dataset, admin)
    client = client_of(admin)
    undo = url("api-undo-import", dataset, dataset.imports.get().pk)
    assert client.post(undo).status_code == 409
    studies.delete_draft(study, admin)
    assert client.post(undo).status_code == 202
    run_jobs()
    assert not dataset.exams.exists()


def test_a_deleted_draft_leaves_no_search_and_no_waiting_job(dataset, admin, readers):
    study = Study(dataset=dataset, title="Hearts")
    studies.save_draft(study, admin, [dataset.findings.get(key="mass")])
    studies.delete_draft(study, admin)
    assert not TextSearch.objects.exists()
    assert not Job.objects.filter(state__in=Job.ACTIVE).exists()
