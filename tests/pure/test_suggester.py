import tomllib

import pytest

from common.refusal import Refusal
from curation.language.decisions import Decision
from curation.language.learning import Classifier, mine_phrases
from curation.language.matching import parse_sentence
from curation.language.patterns import RuleMatcher, check_pattern
from curation.language.suggester import Suggester
from curation.language.words import character_spans
from curation.ontology.ontology_files import shipped_ontology

FINDINGS = tomllib.loads(shipped_ontology("textray").decode())["findings"]


@pytest.fixture(scope="module")
def suggester():
    return Suggester({finding["name"]: finding["terms"] for finding in FINDINGS})


def says(reading):
    if reading.decision is None:
        return "abstains"
    kind, findings = reading.decision
    return ", ".join(sorted(k + "?" * (c == "uncertain") for k, c in findings.items())) or kind


READINGS = """
No change in cardiomegaly | cardiomegaly
No significant interval change in the small pleural effusion | pleural effusion
No improvement in the consolidation | consolidation
The effusion has not resolved | pleural effusion
Partial resolution of the pneumonia | consolidation
The pneumothorax has almost completely resolved | pneumothorax
Stable cardiomegaly | cardiomegaly
Cannot exclude pneumothorax | pneumothorax?
A small pneumothorax cannot be excluded | pneumothorax?
Pneumonia is not entirely ruled out | consolidation?
Can't rule out pneumonia | consolidation?
Opacity may be due to atelectasis | atelectasis?
Atelectasis versus pneumonia | atelectasis?, consolidation?
Basilar atelectasis or scarring | atelectasis?, fibrotic changes?
Cardiomegaly with possible edema | cardiomegaly, pulmonary edema?
Consolidation? | consolidation?
? pneumonia | consolidation?
Cardiomegaly, effusion? | cardiomegaly, pleural effusion?
No pneumothorax, small pleural effusion | pleural effusion
No pneumothorax, mild atelectasis | atelectasis
No pneumothorax, the heart is enlarged | cardiomegaly
No effusion and the heart is enlarged | cardiomegaly
No effusion but there is a left pneumothorax | pneumothorax
No effusion, cardiomegaly is present | cardiomegaly
No consolidation, effusion, pneumothorax is seen | negative
No pneumothorax - small effusion | pleural effusion
It is not possible to exclude consolidation | consolidation?
Heart size is not increased | negative
The effusion has not increased | pleural effusion
Previous pneumothorax | abstains
No effusion; cardiomegaly | cardiomegaly
Cardiomegaly without edema | cardiomegaly
No consolidation, effusion or pneumothorax | negative
No consolidation, large effusion, or pneumothorax is seen | negative
No pneumonia, effusions, edema, pneumothorax | negative
Neither effusion nor pneumothorax | negative
No opacity to suggest pneumonia | negative
Pneumothorax: none | negative
Chest: no pneumothorax | negative
Pneumothorax has resolved | negative
The effusion and pneumothorax have resolved | negative
The nodule is no longer seen | negative
Pneumothorax is not seen | negative
Interval resolution of the effusion | negative
Resolved pneumothorax with small residual effusion | pleural effusion
Effusion persists and the pneumothorax has resolved | pleural effusion
Chest tube removed | negative
The PICC has been removed | negative
Small pneumothorax after chest tube removal | pneumothorax
Following removal of the chest tube there is a small pneumothorax | pneumothorax
1.No evidence of edema | negative
The lungs are clear except for basilar atelectasis | atelectasis
No abnormality apart from scoliosis | scoliosis
The heart is not enlarged | negative
The heart is not enlarged and the aorta is tortuous | abnormal aorta
Normal heart with enlarged hila | hilar prominence
Enlarged heart, stable mediastinum | cardiomegaly
The heart and hila are enlarged | cardiomegaly, hilar prominence
Tortuous, calcified aorta | abnormal aorta, aortic calcification
Pericardial effusion | abstains
Pleural and pericardial effusions | pleural effusion
Subcutaneous emphysema | abstains
Healed fractures of the left sixth and seventh ribs | rib fracture
Non-displaced clavicle fracture | fracture
Compression fracture of T12 | vertebral height loss
Pulmonary oedema and haemothorax | pleural effusion, pulmonary edema
Demineralised bones | osteopenia
History of pneumothorax | neutral
Evaluate for pneumonia | neutral
If there is concern for fracture, consider CT | neutral
Comparison made to CT chest | neutral
84 year old man with cough | neutral
No change in the appearance of the chest since yesterday | ambiguous
Stable chest | ambiguous
Streaky left basilar opacity | abstains
No pneumothorax, mild bronchiectasis | abstains
Lungs are clear but the stomach is malpositioned | abstains
Das Herz ist vergroessert | abstains
The heart is widened | cardiomegaly
Twisted aorta | abnormal aorta
Infiltrate? | consolidation?
Increased lung volume | hyperinflation
After sternotomy | sternotomy wires
Chronic bronchial changes | interstitial markings
Enhanced interstitial markings in the lungs | interstitial markings
Permanent cardiac pacer | cardiac pacer
"""


@pytest.mark.parametrize("line", READINGS.strip().splitlines())
def test_sentences_read_rightly(suggester, line):
    text, expected = line.split(" | ")
    assert says(suggester.read(text)) == expected


@pytest.mark.parametrize("name", [finding["name"] for finding in FINDINGS])
def test_each_of_the_40_findings_is_suggested_and_negated(suggester, name):
    text = {"abnormal aorta": "unfolded aorta"}.get(name, name)
    assert len(FINDINGS) == 40
    assert says(suggester.read(text)) == name
    assert says(suggester.read(f"No {text}")) == "negative"


def test_a_suggestion_shows_the_words_that_caused_it(suggester):
    reading = suggester.read("No edema, the heart is mildly enlarged")
    assert [reading.text[a:b] for a, b in character_spans(reading.text, reading.evidence)] == [
        "heart",
        "enlarged",
    ]


def test_a_family_never_crosses_negation_uncertainty_or_findings(suggester):
    def families(*texts):
        return len({suggester.read(text).family for text in texts})

    assert families("Small left effusion", "There is a moderate right effusion.") == 1
    assert families("Effusion", "No effusion", "Effusion?", "Edema") == 4
    assert families("No edema, small effusion", "No effusion, small edema") == 2


def test_a_negative_rule_leaves_a_finding_in_the_same_sentence_unsettled(suggester):
    matcher = RuleMatcher({"no": ("/^no .*/", Decision("negative", {}))})
    [plain] = matcher.matches(suggester.read("No pneumothorax"))
    assert plain.settles == plain.concerns
    assert list(matcher.matches(suggester.read("No pneumothorax, small effusion"))) == []


def test_a_positive_rule_follows_negation_and_hedges_on_words_the_lexicon_lacks(suggester):
    matcher = RuleMatcher({"r": ("bronchiectasis", Decision("positive", {"x": "present"}))})
    hedges = [
        [match.hedged for match in matcher.matches(suggester.read(text))]
        for text in ("Mild bronchiectasis", "Possible bronchiectasis", "No bronchiectasis")
    ]
    assert hedges == [[False], [True], []]


def test_an_expression_that_would_backtrack_forever_finishes(suggester):
    matcher = RuleMatcher({"r": ("/^(a+)+$/", Decision("neutral", {}))})
    assert list(matcher.matches(suggester.read("a" * 5000 + "b"))) == []


@pytest.mark.parametrize("pattern", ["/(/", r"/(a)\1/", "a + b + c", "+ b", "not: x", "a|b " * 20])
def test_a_bad_or_exploding_pattern_is_refused(pattern):
    with pytest.raises(Refusal):
        check_pattern(pattern)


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
