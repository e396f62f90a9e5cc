import itertools

from review import questions, studies
from review.models import Study
from tests.database.building import client_of, draft_study, ingest, patients_in, run_jobs
from tests.database.review.steps import address, drawn, hidden, text_of


def test_a_stale_design_form_saves_nothing_and_keeps_what_was_typed(dataset, admin, readers):
    study = draft_study(dataset, admin)
    client = client_of(admin)
    form = {
        "title": "Hearts", "findings": study.questions.get().finding_id, "design": "unaided", "split": "test",
        "positives": 2, "randoms": 4, "practice": 0, "repeats": 0, "seed": 1, "one_per_patient": "on",
        "seen": hidden(client.get(address("edit-study", study)), "seen"),
    }  # fmt: skip
    client.post(address("edit-study", study), {**form, "randoms": 5})
    refused = client.post(address("edit-study", study), {**form, "title": "Big hearts"})
    assert Study.objects.values_list("title", "randoms").get() == ("Hearts", 5)
    assert "Title Hearts Random pool 5" in text_of(refused)
    assert hidden(refused, "title") == "Big hearts"
    form["seen"] = hidden(refused, "seen")
    client.post(address("edit-study", study), {**form, "title": "Big hearts"})
    assert Study.objects.get().title == "Big hearts"


def test_a_question_keeps_its_search_and_threshold_when_the_split_changes(dataset, admin, readers):
    study = draft_study(dataset, admin)
    questions.change_question(study.questions.get(), admin, "lungs", 0.4)
    study.split = "validation"
    studies.save_draft(study, admin, [study.questions.get().finding])
    run_jobs()
    question = study.questions.get()
    assert (question.search.pattern, question.chosen_threshold) == ("lungs", 0.4)
    assert {exam.split("-")[0] for exam in drawn(study)} == {"validation"}


def test_a_new_draw_searches_reports_that_came_since_and_keeps_the_strikes(dataset, admin, readers):
    study = draft_study(dataset, admin, randoms=20)
    question = study.questions.get()
    hit = question.search.hits.get().pk
    questions.strike_hits(question, admin, [hit], [hit])
    run_jobs()
    patient = next(itertools.islice(patients_in("test"), 20, None))
    row = {
        "exam_id": "late",
        "patient_id": patient,
        "report": "Severe cardiomegaly.",
        "frontal": 500,
    }
    ingest(dataset, [row])
    studies.draw_again(study, admin)
    run_jobs()
    assert [each.case.exam.source_id for each in question.opinions.filter(report=True)] == ["late"]
    assert "its 2 sentences (1 struck out)" in text_of(
        client_of(admin).get(address("study", study))
    )
