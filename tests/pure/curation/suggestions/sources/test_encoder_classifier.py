import contextlib

import numpy as np
import pytest

from curation.language.decisions import Decision
from curation.suggestions.sources.encoder_classifier import EncoderClassifier, has_enough
from curation.suggestions.sources.encoder_process import EncoderProcess
from curation.suggestions.sources.interface import Tagged
from tests.other_languages import ENCODER, GERMAN, SPANISH, taught_and_tested


@pytest.fixture(scope="module")
def encoder():
    with contextlib.closing(EncoderProcess(ENCODER)) as running:
        yield running


def suggestions(encoder, taught, texts):
    classifier = EncoderClassifier(taught, [], encoder.encode([each.text for each in taught]))
    return classifier.suggest(texts, encoder.encode(texts))


def test_translations_lie_nearer_than_other_sentences_whatever_their_batch(encoder):
    texts = ["The heart is enlarged.", "Das Herz ist vergrößert.", "There is a broken rib. " * 200]
    english, german, other = encoder.encode(texts).astype(float)
    assert english @ german > 0.8 > 0.5 > english @ other
    assert english @ encoder.encode(texts[:1])[0] == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("language", [SPANISH, GERMAN], ids=["Spanish", "German"])
def test_forty_tags_give_useful_suggestions_in_another_language(encoder, language):
    taught, tested = taught_and_tested(language)
    suggested = suggestions(encoder, taught, [each.text for each in tested])
    pairs = zip(suggested, tested, strict=True)
    are_right = [said.decision == tagged.decision for said, tagged in pairs if said.decision]
    print(f"{sum(are_right)} right of {len(are_right)} suggested, for {len(tested)} sentences")
    assert len(are_right) >= 0.7 * len(tested)
    assert np.mean(are_right) >= 0.9


def test_the_evidence_is_the_word_that_names_the_finding(encoder):
    text = "Heute Pneumothorax links apikal."
    [suggestion] = suggestions(encoder, taught_and_tested(GERMAN)[0], [text])
    assert [text[start:end] for start, end in suggestion.evidence] == ["Pneumothorax"]


def test_it_abstains_on_what_no_tag_is_like(encoder):
    texts = ["Fractura costal desplazada.", "Sin marcapasos tricameral.", "12/03", "肋骨骨折"]
    suggested = suggestions(encoder, taught_and_tested(SPANISH)[0], texts)
    assert [each.decision for each in suggested] == [None] * 4


def test_tags_that_teach_nothing_give_few_suggestions(encoder):
    taught, tested = taught_and_tested(SPANISH)
    order = np.random.default_rng(0).permutation(len(taught))
    shuffled = [
        Tagged(taught[row].text, each.decision) for row, each in zip(order, taught, strict=True)
    ]
    suggested = suggestions(encoder, shuffled, [each.text for each in tested])
    assert sum(bool(each.decision) for each in suggested) <= 0.15 * len(tested)


def test_it_needs_tags_with_findings_and_without():
    negative = Tagged("Clear.", Decision("negative", {}))
    positive = Tagged("A nodule.", Decision("positive", {"nodule": "present"}))
    assert has_enough([negative, positive] * 10)
    assert not has_enough([negative] * 500 + [positive] * 9)
