import pytest

from curation.language.attributes import attributes_of, joined
from tests.pure.curation.language.reading import lines, read

# The sentence, a finding in it, and that finding's side, size and change.
ATTRIBUTES = """
Small left pleural effusion | pleural effusion | left small
New large right pneumothorax | pneumothorax | right large new
Small to moderate bilateral effusions | pleural effusion | both moderate
Left and right effusions | pleural effusion | both
Effusions, larger on the right | pleural effusion | both
Right greater than left effusions | pleural effusion | both
Right pneumothorax and small left effusion | pneumothorax | right
Right pneumothorax and small left effusion | pleural effusion | left small
Effusion and atelectasis on the left | pleural effusion | left
Left basal opacity, likely atelectasis | atelectasis | left
Blunted right costophrenic angle - a trace of pleural fluid | pleural effusion | right small
Right PICC with a small effusion | pleural effusion | small
Right lung clear, small effusion | pleural effusion | small
No right pneumothorax, small effusion | pleural effusion | small
Tension pneumothorax with mediastinal shift to the left | pneumothorax |
Atelectasis at the bases | atelectasis | both
Lingular consolidation | consolidation | left
Middle lobe collapse | atelectasis | right
Enlarged left atrium | cardiomegaly |
Nodules in both lungs, the largest on the right | nodule | both
A 6 mm nodule in the RUL | nodule | right small
A 4.5 cm left hilar mass | mass | left large
ETT 4 cm above the carina | tube |
The left effusion is slightly larger | pleural effusion | left worse
The effusion has decreased | pleural effusion | better
Partial resolution of the pneumonia | consolidation | better
No change in the moderate effusion | pleural effusion | moderate stable
Mild cardiomegaly, unchanged | cardiomegaly | small stable
No improvement in the effusion | pleural effusion |
The effusion has not increased | pleural effusion |
Mildly increased interstitial markings | interstitial markings | small
Stable cardiomegaly with new edema | pulmonary edema | new
No pneumothorax | pneumothorax | negated
Heart size is normal | cardiomegaly | negated
The heart is not normal | cardiomegaly |
Worsening left whiteout |  | left worse
Left whiteout, right pneumatocele |  |
Derrame bilateral en la base |  |
"""


@pytest.mark.parametrize("line", lines(ATTRIBUTES))
def test_each_finding_gets_its_own_side_size_and_change(line):
    text, key, expected = (part.strip() for part in line.split("|"))
    assert " ".join(attributes_of(read(text)).get(key, {}).values()) == expected


def test_an_exams_sentences_are_joined():
    left = {"side": "left", "size": "large", "change": "new"}
    right = {"side": "right", "size": "small", "change": "stable"}
    assert joined([left, right]) == {"side": "both", "size": "large"}
    assert joined([left, {}]) == left
