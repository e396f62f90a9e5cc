from tests.database.building import client_of, draft_study
from tests.database.review.steps import address, hidden, text_of


def test_a_stale_question_form_saves_nothing_and_keeps_what_was_typed(dataset, admin, readers):
    study = draft_study(dataset, admin)
    client = client_of(admin)
    page = address("question", study, study.questions.get().pk)
    seen = hidden(client.get(page), "seen")
    client.post(page, {"pattern": "big heart", "threshold": 0.3, "seen": seen})
    refused = text_of(client.post(page, {"pattern": "large heart", "seen": seen}))
    question = study.questions.get()
    assert (question.search.pattern, question.chosen_threshold) == ("big heart", 0.3)
    assert "Search now big heart Threshold now 0.3" in refused
    assert "large heart" in refused
