import pytest

from tests.pure.curation.language.reading import read, says
from tests.pure.curation.language.sentences import ABNORMAL, NORMAL


@pytest.mark.parametrize("ontology", ["textray", "chestx-ray14"])
def test_a_normal_or_negating_word_does_not_make_an_abnormal_sentence_normal(ontology):
    assert [text for text in ABNORMAL if says(text, ontology) in ("negative", "neutral")] == []


def test_normal_sentences_are_negative():
    assert [text for text in NORMAL if says(text) != "negative"] == []


def test_the_words_that_were_not_understood_are_pointed_out():
    reading = read("Normal heart with a ratty right base")
    assert [reading.parse.words[start:end] for start, end in reading.unknown] == [["ratty"]]
