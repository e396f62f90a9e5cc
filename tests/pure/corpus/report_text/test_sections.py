import pytest

from tests.pure.reading import labelled


@pytest.mark.parametrize(
    "text",
    [
        "HISTORY: Pneumonia?\n\nCHEST, THREE VIEWS: Small nodule.",
        "HISTORY: Pneumonia?\nPA AND LATERAL VIEWS OF THE CHEST: Small nodule.",
        "History: Pneumonia. Portable AP chest radiograph: Small nodule.",
        "INDICATION: Pneumonia\nCHEST PA AND LATERAL\nSmall nodule.",
        "TECHNIQUE: PA and lateral. Images were obtained erect. Small nodule.",
        "COMPARISON: None. Small nodule.",
        "HISTORY: Fall. Chest x-ray for pneumonia.\nIMPRESSION: Small nodule.",
        "HISTORY: Fall.\nCHEST EXAM: Small nodule.",
        "EXAM: Chest. Rule out pneumonia.\nIMPRESSION: Small nodule.",
        "HISTORY: Cough. There is fever and pneumonia.\nIMPRESSION: Small nodule.",
        "PRELIMINARY REPORT\nFINDINGS: Small nodule.\nFINAL REPORT: I agree with the above.",
        "COMPARISON:\nChest radiograph: XXXX, which showed edema.\n\nSmall nodule.",
        "COMPARISON: CT. Prior films show edema.\nIMPRESSION: Small nodule.",
        "CHEST, TWO VIEWS: for pneumonia\nFINDINGS: Small nodule.",
        "HISTORY:\n\nPneumonia.\n\nIMPRESSION: Small nodule.",
        "HISTORY: Cough. There is concern for pneumonia.\nIMPRESSION: Small nodule.",
        "HISTORY: Cough.\n\nPneumonia in May.\n\nCOMPARISON: None.\nFINDINGS: Small nodule.",
        "HISTORY: Pneumonia.\n\nSmall nodule.\n\nCRITICAL FINDINGS:",
        "WET READ: Edema.\nIMPRESSION: Edema.\n____\n   FINAL REPORT\nIMPRESSION: Small nodule.",
    ],
)
def test_findings_are_found_without_their_header_and_nothing_else_is(text):
    assert labelled(text) == ["small nodule"]


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        ("TECHNIQUE: Two views show a nodule.", "two views show a nodule"),
        ("HISTORY: Fall.\nThere is a nodule.", "there is a nodule"),
        ("Referral data: Pneumonia.\nChest X-ray AP, lying down.\nA nodule.", "a nodule"),
        ("HISTORY: Fall.\nLungs and pleura: nodule", "lungs and pleura: nodule"),
    ],
)
def test_the_wording_of_a_report_ends_the_preamble(text, finding):
    assert labelled(text)[-1:] == [finding]
    assert not {"fall", "pneumonia"} & set(labelled(text))


@pytest.mark.parametrize(
    "heading",
    ["ADDENDUM:", "  FINAL ADDENDUM\n", "*** Addendum #2 ***\n", "Addendum by Dr Lee on XXXX:"],
)
def test_an_addendum_counts_above_the_report_and_below_a_recommendation(heading):
    report = "FINAL REPORT\nHISTORY: Fall.\nFINDINGS: Clear.\nRECOMMENDATION: CT for a mass.\n"
    assert labelled(f"{heading} A nodule.\n{report}") == ["a nodule", "clear"]
    assert labelled(f"{report}{heading} A nodule.") == ["clear", "a nodule"]


def test_a_correction_above_the_report_is_no_letterhead():
    text = "Hill Hospital\nCorrection: a nodule.\nEXAM: Chest\nFINDINGS: Clear."
    assert labelled(text) == ["correction: a nodule", "clear"]


def test_a_report_that_is_one_paragraph_under_its_indication_has_its_findings():
    history = "Indication: Known lymphoma. Now has chest pain."
    findings = "Wide upper mediastinum. Small volume of fluid at both lung bases."
    assert labelled(f"{history} {findings}") == labelled(findings)
    assert labelled("Indication: Smoker. Emphysema.") == []
