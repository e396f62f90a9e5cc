import base64

import pytest

from tests.messages import obr, obx
from tests.pure.corpus.formats.hl7.reading import versions_in

RTF = r"{\rtf1\ansi HISTORY: Edema?\par FINDINGS: A \b mass\b0 .\par}"
HTML = "<p>HISTORY:</p><p>Edema?</p><p>FINDINGS: A&nbsp;mass.</p>"


def attached(content, subtype):
    return obx(f"^TEXT^{subtype}^Base64^{base64.b64encode(content.encode()).decode()}", kind="ED")


@pytest.mark.parametrize(
    "segments",
    [
        [obx("Edema?~~Fever.", code="11329-0^^LN"), obx("A mass.", code="59776-5^^LN")],
        [obx("Edema?", code="L7^Reason for visit"), obx("A mass.", code="71046&GDT")],
        [obx("A mass.", code="&IMP"), obx("CT for edema.", code="&REC")],
        [
            obx("R60^Edema^I10", code="18785-6", kind="CWE"),
            obx("M1^A mass", code="&IMP", kind="CE"),
        ],
        [obx("M1^^L^^^^^^A mass", code="19005-8", kind="CWE"), obx("3", code="Views", kind="NM")],
        [obx(RTF, kind="FT")],
        [obx(RTF.replace("\\", "\\E\\"), kind="FT")],
        [obx(HTML[:14]), obx(HTML[14:].replace("&", "\\T\\"))],
        [attached(RTF, "RTF")],
        [attached(HTML[:20], "HTML"), attached(HTML[20:], "HTML")],
        [obx(f"^TEXT^HTML^A^{HTML}", kind="ED")],
        [obx("See note."), "NTE|1||A mass."],
        ["NTE|1||A mass."],
        ["NTE|1||Known edema.", obx("FINDINGS: A mass.")],
        ["NTE|1|P|Known edema.", obx("A mass.")],
    ],
)
def test_the_findings_are_read_in_any_form_and_the_history_is_kept_apart(tmp_path, segments):
    assert versions_in(tmp_path, "NTE|1||Had a pneumothorax.", obr(), *segments) == [
        ("final", "a mass")
    ]


def test_a_coded_answer_keeps_its_question(tmp_path):
    answer = obx("N^Absent", code="P1^Pneumothorax", kind="CE")
    assert versions_in(tmp_path, obr(), answer) == [("final", "pneumothorax: absent")]


@pytest.mark.parametrize(
    ("segment", "cause"),
    [
        (attached("%PDF-1.4", "Octet-stream"), "PDF"),
        (attached("PK\x03\x04", "DOCX"), "not text"),
        (obx("J93.9^^I10", code="&IMP", kind="CE"), "a code without its text"),
    ],
)
def test_what_cannot_be_read_is_named_with_or_without_other_text(tmp_path, segment, cause):
    [alone] = versions_in(tmp_path, obr(), segment)
    version, beside = versions_in(tmp_path, obr(), obx("Clear."), segment)
    assert version == ("final", "clear")
    assert cause in alone
    assert cause in beside


def test_a_report_cut_by_a_bare_separator_is_rejected(tmp_path):
    [cause] = versions_in(tmp_path, obr(), obx("Clear | Large mass."))
    assert "separator" in cause
