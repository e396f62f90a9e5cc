"""The shipped terms on model-written sentences in several house styles."""

import pytest

from tests.pure.curation.language.reading import findings_of, misread

BRITISH = """
The heart is enlarged even allowing for the AP projection | cardiomegaly
Unfolded thoracic aorta | abnormal aorta
Calcification of the aortic knuckle | aortic calcification
There is upper lobe blood diversion | pulmonary edema
Appearances are in keeping with LVF | pulmonary edema
Left lower lobe collapse | atelectasis
Right sided collapse/consolidation | atelectasis?, consolidation?
Patchy airspace shadowing in the right mid zone | consolidation
Infective changes at the left base | consolidation
The NG tube tip lies below the diaphragm | tube
Right IJ line tip in the SVC | central line
Left sided PPM in situ | cardiac pacer
Intercostal drain in situ | tube
Bulky right hilum | hilar prominence
Raised right hemidiaphragm | elevated diaphragm
Hyperexpanded lungs in keeping with COPD | hyperinflation
Hiatus hernia | hernia diaphragm
Calcified pleural plaques | pleural thickening
Surgical emphysema in the neck | abstains
No focal collapse or consolidation | negative
Normal cardiomediastinal contour | negative
The lungs and pleural spaces are clear | negative
No free subdiaphragmatic gas | negative
No bony injury identified | negative
"""
INDIAN = """
Bronchovascular markings are prominent in both lung fields | interstitial markings
Both hila appear prominent | hilar prominence
Right CP angle is blunted | costophrenic angle blunting
Left CP angle is obliterated s/o pleural effusion | costophrenic angle blunting, pleural effusion?
Fibrocalcific opacities in the right upper zone | fibrotic changes
Cardiac size is increased | cardiomegaly
Ryle's tube is seen in situ | tube
Aortic knuckle calcification is noted | aortic calcification
Trachea is shifted to the right | trachea deviation
Both CP angles are clear | negative
Cardiac size and configuration are normal | negative
Bony cage and soft tissues are normal | negative
Rest of the lung fields are clear | negative
No obvious abnormality detected | negative
No evidence of Koch's | negative
Kindly correlate clinically | neutral
"""
TRANSLATED = """
Heart shadow broadened to the left | cardiomegaly
Increase in the cardiac silhouette | cardiomegaly
Cardiac area increased | cardiomegaly
The transverse diameter of the heart is increased | cardiomegaly
Elongated, sclerotic aorta | abnormal aorta, aortic calcification
Aortic elongation and sclerosis | abnormal aorta, aortic calcification
Atheromatosis of the aortic button | aortic calcification
Calcified plaques in the aortic wall | aortic calcification
Basal dystelectasis on both sides | atelectasis
Dysventilation streaks at the bases | atelectasis
Signs of stasis in the pulmonary circulation | pulmonary edema
Parenchymal condensation in the right base | consolidation
Parenchymal thickening of inflammatory nature at the left base | consolidation
Opacities at the right base, probably inflammatory | consolidation?
Reinforcement of the peribronchovascular pattern | interstitial markings
Diffuse accentuation of the lung texture | interstitial markings
The right costophrenic sinus is veiled | costophrenic angle blunting
Both diaphragmatic angles are shallow | costophrenic angle blunting
Free fluid in the left pleural cavity | pleural effusion
Fluid in the horizontal fissure | thickening of fissure
Pleurodiaphragmatic adhesions on the left | pleural thickening
High position of the right dome of the diaphragm | elevated diaphragm
The right dome of the diaphragm is set higher | elevated diaphragm
The hila are widened | hilar prominence
The upper mediastinal shadow is broadened | mediastinal widening
Spondyloarthrosis of the dorsal spine | degenerative changes
Reduced bone mineralisation | osteopenia
Rarefaction of the bone structure | osteopenia
Sternal cerclages | sternotomy wires
Metal sutures of the sternum | sternotomy wires
State after osteosynthesis of the left clavicle | orthopedic surgery
The shadow of an implanted mitral valve is seen | artificial valve
The heart contains the shadow of an artificial valve | artificial valve
Cardiac stimulator with two electrodes | cardiac pacer
Stimulating system with electrodes in the right ventricle | cardiac pacer
Numerous round shadows in both lungs, likely metastases | nodule
There is a small amount of fluid | pleural effusion
A trace of fluid in the minor fissure | thickening of fissure
Consolidated fractures of the left 5th, 6th, 7th and 8th ribs | rib fracture
Gas-filled, distended intestinal loops | much bowel gas
Lung fields without focal and infiltrative changes | negative
Pleural cavities free of fluid | negative
Pleuroparenchymal lesions are not observed | negative
Cardiac image within the limits of normality | negative
Heart not widened | negative
No signs of stasis in the pulmonary circulation | negative
Hila of normal size and structure | negative
"""
TELEGRAPHIC = """
Heart: enlarged | cardiomegaly
Heart - mildly enlarged | cardiomegaly
Heart enlarged, calcified aorta | aortic calcification, cardiomegaly
Heart normal, mediastinum widened | mediastinal widening
Heart and mediastinum: the heart is enlarged | cardiomegaly
Lungs: clear | negative
Pleural effusion: small, left | pleural effusion
Pleural effusion: absent | negative
Pneumothorax: yes | pneumothorax
Cardiomegaly: no | negative
Cardiomegaly: no change | cardiomegaly
Chest tube: no pneumothorax | tube
Lines and tubes: right PICC | central line
Support devices: none | negative
ETT 4 cm above carina, OGT in stomach | tube
S/p CABG and AVR | artificial valve, sternotomy wires
No PTX | negative
Old rib fx | rib fracture
CTR 0.58 | cardiomegaly
CTR = 58% | cardiomegaly
CTR 0,61 | cardiomegaly
CTR 17/30 | cardiomegaly
CTR > 0.5 | cardiomegaly
CTR 0.50 | negative
CTR 13/30 | negative
Cardiothoracic ratio is 0.44 | negative
The cardio-thoracic index measures 0.6 | cardiomegaly
Normal heart for an AP image (CTR 0.53) | negative
CTR < 0.6 | abstains
"""
DEVICES = """
Port-a-Cath tip at the cavoatrial junction | central line
Tunnelled dialysis catheter | central line
Swan-Ganz catheter in the right pulmonary artery | central line
Vascath in the right internal jugular vein | central line
Catheter with its tip in the superior vena cava | central line
Biventricular ICD | cardiac pacer
CRT-D with three leads | cardiac pacer
Leadless pacemaker | cardiac pacer
TAVI prosthesis | artificial valve
Mitral annuloplasty ring | artificial valve
Dobhoff tip in the duodenum | tube
Tracheal cannula in place | tube
Pigtail catheter at the left base | tube
Axillary clips | surgical clips noted
Plate and screws on the right clavicle | orthopedic surgery
Overlying ECG leads | neutral
"""
DENIED_NORMALITY = """
The heart is larger than normal | cardiomegaly
Heart size is above the upper limit of normal | cardiomegaly
The trachea is not midline | trachea deviation
The left costophrenic angle is no longer sharp | costophrenic angle blunting
Exaggeration of the normal thoracic kyphosis | kyphosis
No sign of resolution of the pneumonia | consolidation
No pneumothorax or change in the effusion | pleural effusion
The chest tube has not been removed | tube
"""
MODERN = """
Patchy opacity at the left base | lung opacity
Right lower lobe consolidation in keeping with pneumonia | consolidation, lung opacity, pneumonia
Basal opacity, possibly infection | lung opacity, pneumonia?
No focal opacity | negative
The ET tube is in the right main bronchus | endotracheal tube, malpositioned line or tube
The NG tube is coiled in the oesophagus | enteric tube, malpositioned line or tube
The PICC is malpositioned | central line, malpositioned line or tube
The chest drain is not kinked | chest drain
Free air under the right hemidiaphragm | pneumoperitoneum
Surgical emphysema in the neck | subcutaneous emphysema
Thick-walled cavity in the right upper zone | cavity
"""


@pytest.mark.parametrize(
    "table",
    [BRITISH, INDIAN, TRANSLATED, TELEGRAPHIC, DEVICES, DENIED_NORMALITY],
    ids=["British", "Indian", "translated", "telegraphic", "devices", "denied normality"],
)
def test_textrays_findings_are_read_in_each_style(table):
    assert misread(table) == {}


def test_the_modern_findings_are_read():
    assert misread(MODERN, "modern") == {}


def test_a_finding_that_two_ontologies_define_alike_has_the_same_terms_in_both():
    textray = {finding["definition"]: finding["terms"] for finding in findings_of("textray")}
    shared = [finding for finding in findings_of("modern") if finding["definition"] in textray]
    assert len(shared) > 20
    assert [f["name"] for f in shared if f["terms"] != textray[f["definition"]]] == []
