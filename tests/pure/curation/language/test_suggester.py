import pytest

from curation.language.words import character_spans
from tests.pure.curation.language.reading import findings_of, misread, read, says

FINDINGS = findings_of("textray")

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
This has now resolved | ambiguous
It is no longer seen | ambiguous
The previous study showed a pneumothorax | neutral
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


def test_sentences_read_rightly():
    assert misread(READINGS) == {}


@pytest.mark.parametrize("name", [finding["name"] for finding in FINDINGS])
def test_each_of_the_40_findings_is_suggested_and_negated(name):
    text = {"abnormal aorta": "unfolded aorta"}.get(name, name)
    assert len(FINDINGS) == 40
    assert says(text) == name
    assert says(f"No {text}") == "negative"


def test_a_suggestion_shows_the_words_that_caused_it():
    reading = read("No edema, the heart is mildly enlarged")
    assert [reading.text[a:b] for a, b in character_spans(reading.text, reading.evidence)] == [
        "heart",
        "enlarged",
    ]


def test_a_family_never_crosses_negation_uncertainty_or_findings():
    def families(*texts):
        return len({read(text).family for text in texts})

    assert families("Small left effusion", "There is a moderate right effusion.") == 1
    assert families("Effusion", "No effusion", "Effusion?", "Edema") == 4
    assert families("No edema, small effusion", "No effusion, small edema") == 2
