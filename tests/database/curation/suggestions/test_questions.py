import pytest

from common.stale_forms import StaleForm
from curation.ontology.findings import save_finding
from curation.suggestions.questions import Question, request_answers
from tests.database.building import ingest_reports
from tests.database.curation.suggestions.helpers import ask


def test_the_cost_is_guessed_at_first_and_then_goes_by_the_last_job(server, dataset, monkeypatch):
    monkeypatch.setenv("READROOM_LANGUAGE_MODEL_PRICE", "1000,20000")
    ingest_reports(dataset, "Herz normal. Lunge frei. Kein Erguss.")
    guessed = Question(dataset).cost()
    assert (guessed.sentences, guessed.is_measured, guessed.seconds) == (3, False, None)
    ask(dataset, 1)
    # The stand-in counts 100 tokens sent and 10 received: 200 x 0.001 + 20 x 0.02.
    cost = Question(dataset).cost()
    assert (cost.sentences, cost.tokens_sent, cost.tokens_received) == (2, 200, 20)
    assert (cost.price, cost.is_measured) == (pytest.approx(0.6), True)


def test_asking_twice_makes_one_job(server, dataset):
    version = Question(dataset).version
    assert request_answers(dataset, None, 5, version) == request_answers(dataset, None, 5, version)


def test_a_cost_that_was_shown_for_other_definitions_is_no_consent(server, dataset):
    version = Question(dataset).version
    finding = dataset.findings.get(key="nodule")
    finding.definition = "Under 3 cm."
    save_finding(finding, None)
    with pytest.raises(StaleForm):
        request_answers(dataset, None, 5, version)
