import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.report_text.sentences import Section, normalise, split_report
from tests.pure.reading import labelled

PIECES = [
    *"ab1 .?\n:)",
    "FINDINGS:",
    "History:",
    "cm",
    "No ",
    " Lungs:",
    "TWO VIEWS",
    "Addendum",
    "WET READ",
    "FINAL REPORT",
]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Heart normal.no effusion", ["heart normal", "no effusion"]),
        ("1.No edema. 2. Small effusion 3) x", ["no edema", "small effusion 3) x"]),
        ("A 2.5 cm. nodule, approx. 3 mm wide.", ["a 2.5 cm. nodule, approx. 3 mm wide"]),
        ("It measures 2 cm. No effusion.", ["it measures 2 cm", "no effusion"]),
        ("A line (a scar?) is seen. Clear.", ["a line (a scar?) is seen", "clear"]),
        ("Consolidation? No effusion.", ["consolidation?", "no effusion"]),
        ("? pneumonia. Left opacity, ?effusion", ["? pneumonia", "left opacity, ?effusion"]),
        ("Seen by Dr. Smith, e.g. today.", ["seen by dr. smith, e.g. today"]),
        (
            "Cardiomegaly\nNo effusion\n- small nodule",
            ["cardiomegaly", "no effusion", "small nodule"],
        ),
        ("no effusion\ncardiomegaly", ["no effusion", "cardiomegaly"]),
        (
            "The lungs are clear with no\nevidence of edema.",
            ["the lungs are clear with no evidence of edema"],
        ),
        ("There is no focal\nconsolidation.", ["there is no focal consolidation"]),
        ("NO CONSOLIDATION OR\nPNEUMOTHORAX.", ["no consolidation or pneumothorax"]),
        (
            "Lungs: clear Pleura: effusion; Heart: large",
            ["lungs: clear", "pleura: effusion", "heart: large"],
        ),
        (
            "Pleura: no effusion\nLines & tubes: PICC",
            ["pleura: no effusion", "lines & tubes: picc"],
        ),
        ("Pneumothorax:\n- None.\nEdema? No.", ["pneumothorax: - none", "edema? no"]),
        ("No acute findings: lungs clear.", ["no acute findings: lungs clear"]),
    ],
)
def test_reports_split_as_a_reader_would(text, sentences):
    assert labelled(text) == sentences


@pytest.mark.parametrize(
    "text",
    [
        "INDICATION: pneumonia. COMPARISON: effusion in May. FINDINGS: Clear lungs.",
        "Clinical history:\nPneumonia\n\nFindings\nClear lungs.",
        "HISTORY: pneumonia.\n\nClear lungs.",
        "HISTORY: cough.\n\nPrior pneumonia.\n\nFINDINGS: Clear lungs.",
        "Impression: Clear lungs. Recommendation: CT for pneumonia.",
    ],
)
def test_only_what_was_seen_on_this_exam_gives_labels(text):
    assert labelled(text) == ["clear lungs"]


def test_the_section_belongs_to_each_occurrence():
    spans = split_report("FINDINGS: Clear. IMPRESSION: CLEAR")
    assert [(section, words) for section, _, _, words in spans] == [
        (Section.FINDINGS, "clear"),
        (Section.IMPRESSION, "clear"),
    ]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_spans_are_in_order_and_point_at_their_text(text):
    end = 0
    for _, first, last, normalised in split_report(text):
        assert end <= first < last
        assert normalise(text[first:last]) == normalised
        end = last


@pytest.mark.parametrize(
    "tail",
    [
        "\nDictated by: Ann B. Clark, M.D. on XXXX 09:12PM",
        " Electronically signed by Ann B. Clark",
        "\n\nThis document has been electronically signed by: Ann Clark,\nM.D. on XXXX",
        "\n****** END OF REPORT ******\nPage 1 of 1",
        " I have personally reviewed the images and agree with this report.",
        " Findings were discussed with Dr. Clark at 10:15. Thank you for the referral.",
        "\nAnn Clark, MD\nMRN: XXXX",
    ],
)
def test_signatures_and_boilerplate_are_not_sentences(tail):
    assert labelled(f"Clear lungs.{tail}") == ["clear lungs"]


def test_a_letterhead_is_left_out_but_no_finding_is_taken_for_boilerplate():
    assert labelled("General Hospital\nEXAM: Chest\nFINDINGS: Clear lungs.") == ["clear lungs"]
    assert labelled("Edema. History: cough. Impression: Bad.") == ["edema", "bad"]
    kept = "Reported nodule is stable. Signed by A. Small effusion. The pneumothorax was discussed."
    assert len(labelled(kept)) == 3


def test_a_finding_after_a_notice_is_kept():
    assert labelled("I agree with the resident, but there is a nodule.") != []
