from curation.language.decisions import Decision
from curation.suggestions.sources.interface import Tagged
from curation.suggestions.sources.nearest import NearestExamples


def test_the_most_alike_come_first_and_never_the_sentence_itself():
    texts = [
        "Herz normal.",
        "Erguss links.",
        "Kleiner Pleuraerguss.",
        "Kleiner Pleuraerguss rechts.",
    ]
    nearest = NearestExamples([Tagged(text, Decision("neutral", {})) for text in texts])
    assert [each.text for each in nearest.of(texts[3])] == [texts[2], texts[1]]
    assert NearestExamples([]).of(texts[3]) == []
