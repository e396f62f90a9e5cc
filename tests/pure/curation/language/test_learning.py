from curation.language.decisions import Decision
from curation.language.learning import Classifier, mine_phrases
from curation.language.matching import parse_sentence
from tests.pure.curation.language.sentences import ABNORMAL, NORMAL


def examples(texts, decision):
    return [(parse_sentence(text), decision) for text in texts]


BULLOUS = Decision("positive", {"hyperinflation": "present"})
TAUGHT = examples(
    [f"{side} bullae" for side in ("Apical", "Large", "Biapical", "Upper lobe")], BULLOUS
)
TAUGHT += examples(
    ["Gallstones", "Mastectomy", "Azygos lobe", "Upper abdominal gas"], Decision("neutral", {})
)


def test_the_classifier_learns_a_word_from_tags_but_not_its_negation():
    classifier = Classifier(TAUGHT)
    assert classifier.guess(parse_sentence("Scattered bullae")).decision == BULLOUS
    assert classifier.guess(parse_sentence("No bullae")) is None
    assert classifier.guess(parse_sentence("Pectus excavatum")) is None


def test_a_phrase_is_proposed_only_while_its_tags_agree():
    undecided = [parse_sentence(f"Stent number {number}") for number in range(20)]
    tagged = examples(["Coronary stent", "Aortic stent", "A stent"], Decision("neutral", {}))
    assert list(mine_phrases(tagged, undecided)) == [("stent", Decision("neutral", {}))]
    assert list(mine_phrases(tagged + examples(["Bronchial stent"], BULLOUS), undecided)) == []


def test_tags_on_normal_sentences_do_not_teach_that_a_normal_word_is_enough():
    classifier = Classifier(examples(NORMAL, Decision("negative", {})) + TAUGHT)
    guesses = {text: classifier.guess(parse_sentence(text)) for text in ABNORMAL}
    assert [t for t, guess in guesses.items() if guess and not guess.decision.findings] == []


def test_the_classifier_learns_what_is_negative_in_another_language():
    negative = Decision("negative", {})
    tagged = ["Sin derrame pleural", "Sin derrame", "Sin derrame ni edema", "Silueta normal"] * 3
    classifier = Classifier(examples(tagged, negative) + TAUGHT)
    assert classifier.guess(parse_sentence("Sin derrame pleural")).decision == negative
    assert classifier.guess(parse_sentence("Silueta mayor de lo normal")) is None
