from curation.language.decisions import Decision
from curation.suggestions.sources.interface import Suggestion, choose

ORDER = ["lexicon", "language-model", "classifier"]
NODULE = Decision("positive", {"nodule": "present"})
MASS = Decision("positive", {"mass": "present"})


def chosen(*suggestions, order=ORDER, resolve=lambda decision: decision):
    return choose(suggestions, order, resolve)


def test_the_first_source_that_speaks_leads():
    model, classifier = Suggestion("language-model", NODULE), Suggestion("classifier", MASS)
    assert chosen(classifier, Suggestion("lexicon"), model) == (model, [classifier], True)
    assert chosen(classifier, model, order=ORDER[::-1]) == (classifier, [model], True)


def test_a_source_that_is_off_is_kept_but_neither_leads_nor_disagrees():
    lexicon, classifier = Suggestion("lexicon", NODULE), Suggestion("classifier", MASS)
    assert chosen(lexicon, classifier, order=["classifier"]) == (classifier, [lexicon], False)
    assert chosen(lexicon, order=["classifier"]) == (None, [lexicon], False)


def test_an_abstention_leads_only_where_no_source_speaks():
    unsure, lexicon = Suggestion("classifier", sureness=0.3), Suggestion("lexicon", NODULE)
    assert chosen(unsure, lexicon, order=ORDER[::-1]) == (lexicon, [unsure], False)
    assert chosen(unsure).leading == unsure


def test_sources_disagree_only_where_the_labels_would_differ():
    def disagree(first, second, **options):
        pair = Suggestion("lexicon", first), Suggestion("classifier", second)
        return chosen(*pair, **options).disagree

    assert not disagree(Decision("negative", {}), Decision("neutral", {}))
    assert disagree(Decision("ambiguous", {}), Decision("neutral", {}))
    assert disagree(NODULE, Decision("positive", {"nodule": "uncertain"}))
    assert not disagree(NODULE, MASS, resolve=lambda merged: MASS)
