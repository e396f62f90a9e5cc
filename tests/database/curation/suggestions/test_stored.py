import pytest

from corpus.embargoes import impose_embargo
from curation.language.decisions import Decision
from curation.ontology.findings import save_finding
from curation.suggestions.source_order import set_source_order
from curation.suggestions.stored import decisions_by_source
from curation.tagging.offered_sentences import describe_offers
from curation.tagging.queue import Selection, lease_next
from curation.visibility import Visible
from tests.database.building import ingest, run_jobs, sentence
from tests.database.curation.helpers import in_splits, refresh, served
from tests.database.curation.suggestions.helpers import answering, ask, suggested
from tests.language_models import positive

AGREED, DISPUTED, GERMAN = "A small nodule.", "A large nodule is seen.", "Ein Rundherd."


@pytest.fixture
def asked(server, dataset, curator):
    ingest(dataset, in_splits(train=[AGREED] * 3 + [DISPUTED] * 2 + [GERMAN]))
    assert served(dataset, curator) == [AGREED, DISPUTED, GERMAN]
    answers = {
        AGREED: positive("nodule", "nodule"),
        DISPUTED: positive("mass", "large nodule"),
        GERMAN: positive("nodule", "Rundherd"),
    }
    answering(server, answers)
    ask(dataset)
    return dataset


def card(dataset, user, text):
    visible, selection = Visible(user, dataset), Selection(sentence=sentence(dataset, text).pk)
    return describe_offers(visible, selection, lease_next(visible, selection, [], 1))[0]


def test_where_sources_disagree_the_sentence_moves_up_the_queue(asked, curator):
    assert served(asked, curator) == [DISPUTED, AGREED, GERMAN]
    assert served(asked, curator, order="unsure")[0] == DISPUTED


def test_the_card_names_each_source_and_its_evidence_where_they_differ(asked, curator):
    rows = [
        (row.name, row.says, [text for text, mark in row.pieces if mark])
        for row in card(asked, curator, DISPUTED).sources
    ]
    assert rows == [("Lexicon", "nodule", ["nodule"]), ("Language model", "mass", ["large nodule"])]
    assert card(asked, curator, AGREED).sources == []
    assert card(asked, curator, GERMAN).proposer == "Suggested by the language model"


def test_another_order_changes_which_leads_and_loses_nothing(asked):
    set_source_order(asked, None, ["language-model"])
    run_jobs()
    assert suggested(asked, DISPUTED) == ("language-model", "mass")
    assert not asked.sentence_states.filter(sources_disagree=True).exists()
    pk = sentence(asked, DISPUTED).pk
    assert decisions_by_source(asked, [pk]) == {
        "lexicon": {pk: Decision("positive", {"nodule": "present"})},
        "language-model": {pk: Decision("positive", {"mass": "present"})},
        "classifier": {},
    }
    set_source_order(asked, None, ["lexicon"])
    run_jobs()
    assert (suggested(asked, DISPUTED), suggested(asked, GERMAN)) == (("lexicon", "nodule"), None)


def test_the_lexicon_reads_again_without_losing_the_other_sources(asked):
    finding = asked.findings.get(key="nodule")
    finding.terms = "coin lesion"
    save_finding(finding, None)
    refresh(asked)
    assert suggested(asked, DISPUTED) == ("language-model", "mass")
    assert suggested(asked, GERMAN) == ("language-model", "nodule")


def test_a_blinded_reader_sees_nothing_that_was_learned(asked, curator):
    impose_embargo("study", curator, asked, "test")
    disputed = card(asked, curator, DISPUTED)
    assert (disputed.proposal.findings, disputed.sources) == ({"nodule": "present"}, [])
    assert card(asked, curator, GERMAN).proposal is None
    assert served(asked, curator, order="unsure")[0] == GERMAN

    set_source_order(asked, None, ["classifier", "lexicon"])
    run_jobs()
    assert card(asked, curator, DISPUTED).proposal is None
    assert served(asked, curator, finding="nodule") == []
