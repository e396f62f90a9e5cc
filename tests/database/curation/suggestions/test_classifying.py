import pytest

from catalog.removal import request_removal
from curation.models import SentenceEmbedding
from curation.suggestions import classifying
from curation.suggestions.classifying import CLASSIFY
from curation.suggestions.giving_way import Turn
from curation.suggestions.stored import decisions_by_source
from tests.database.building import ingest, ingest_reports, run_jobs, sentence, tag
from tests.database.curation.helpers import refresh
from tests.database.curation.suggestions.helpers import suggested
from tests.other_languages import GERMAN, taught_and_tested

TAUGHT, _ = taught_and_tested(GERMAN)
NEW, ENGLISH = "Großer Pleuraerguss links.", "Small right pneumothorax."


@pytest.fixture
def taught(dataset, curator):
    ingest_reports(dataset, NEW, ENGLISH, *(each.text for each in TAUGHT))
    for text, (kind, findings) in TAUGHT:
        tag(dataset, curator, text, " ".join(findings) or kind)
    return dataset


def classifier_speaks_on(dataset, text):
    pk = sentence(dataset, text).pk
    return pk in decisions_by_source(dataset, [pk])["classifier"]


def test_a_refresh_has_the_classifier_learn_and_no_sentence_is_encoded_twice(encoded, taught):
    refresh(taught)
    assert suggested(taught, NEW) == ("classifier", "pleural-effusion")
    assert suggested(taught, ENGLISH) == ("lexicon", "pneumothorax")
    assert classifier_speaks_on(taught, ENGLISH)

    jobs = taught.jobs.filter(kind=CLASSIFY).count()
    refresh(taught)
    assert taught.jobs.filter(kind=CLASSIFY).count() == jobs
    assert classifier_speaks_on(taught, ENGLISH)

    ingest(taught, [{"exam_id": "later", "report": "Winkelerguss rechts."}])
    assert suggested(taught, "Winkelerguss rechts.") == ("classifier", "pleural-effusion")
    assert encoded.count(NEW) == encoded.count("Winkelerguss rechts.") == 1


def test_once_the_encoder_is_unset_none_of_its_guesses_stay(encoded, taught, monkeypatch):
    refresh(taught)
    monkeypatch.delenv("READROOM_SENTENCE_ENCODER")
    refresh(taught)
    assert not classifier_speaks_on(taught, ENGLISH)


def test_without_an_encoder_that_loads_the_simple_classifier_serves(taught, monkeypatch, tmp_path):
    refresh(taught)
    assert not taught.jobs.filter(kind=CLASSIFY).exists()
    before = suggested(taught, NEW)
    assert before == ("classifier", "pleural-effusion")

    monkeypatch.setenv("READROOM_SENTENCE_ENCODER", str(tmp_path / "missing"))
    classifying.request_classifying(taught, None)
    run_jobs(may_fail=True)
    refresh(taught)
    assert "missing is not a folder" in taught.jobs.get(kind=CLASSIFY).error
    assert suggested(taught, NEW) == before


def test_encoding_goes_most_frequent_first_in_jobs_that_give_way(encoded, dataset, monkeypatch):
    monkeypatch.setattr(classifying, "EMBEDDED_AT_ONCE", 1)
    monkeypatch.setattr(Turn, "is_over", lambda turn: True)
    texts = ["Lunge frei.", "Herz normal.", "Kein Erguss."]
    ingest_reports(dataset, " ".join(texts), " ".join(texts[1:]), texts[2])
    assert [text for text in encoded if text in texts] == texts[::-1]
    assert dataset.jobs.filter(kind=CLASSIFY).count() == 3


def test_vectors_go_with_a_removed_patients_sentences(encoded, dataset, admin):
    ingest_reports(dataset, "Lunge frei. Herz normal.", "Herz normal.")
    request_removal(dataset.exams.get(source_id="e0").patient, admin)
    run_jobs()
    assert [each.sentence.text for each in SentenceEmbedding.objects.all()] == ["Herz normal."]
