from curation.language.english import FOREIGN as FOREIGN_WORDS
from curation.language.english import KNOWN
from curation.language.suggester import Suggester
from curation.language.words import words_of
from curation.ontology.ontology_files import SHIPPED
from tests.pure.curation.language.reading import findings_of, says
from tests.pure.curation.language.sentences import FOREIGN


def test_nothing_is_said_of_another_language():
    assert [text for text in FOREIGN if says(text) != "abstains"] == []


def test_english_with_a_foreign_looking_word_is_read():
    assert says("ET tube in situ") == "tube"
    assert says("De novo left effusion") == "pleural effusion"


def test_a_term_that_a_site_adds_counts_as_english():
    assert Suggester({"x": "zebra"}).read("Zebra").decision.findings == {"x": "present"}


def test_every_word_of_the_shipped_terms_is_known():
    """Otherwise their rules would take it for a site's own word, and act on other languages."""
    terms = " ".join(finding["terms"] for name in SHIPPED for finding in findings_of(name))
    words = {word for word in words_of(terms) if word.isalpha() and len(word) > 1}
    assert words - KNOWN - FOREIGN_WORDS == set()
