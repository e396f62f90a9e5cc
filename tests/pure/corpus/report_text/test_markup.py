import pytest

from common.refusal import Refusal
from corpus.report_text.markup import plain_text


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ("<p>No\n<b>edema</b></p><p>Mass&nbsp;&lt;5 mm</p>", "No edema\n\nMass <5 mm"),
        ("<style>p {mass: 0}</style>Clear<BR>Edema<!-- mass -->", "Clear\nEdema"),
        ("<b>Clear</b>\nEdema", "Clear\nEdema"),
        (
            "<table><tr><td>Edema:</td><td>none</td></tr><tr><td>Mass</td></table>",
            "Edema: none\nMass",
        ),
        ('<!DOCTYPE html><title/><p class="a>Mass <b size, <5 mm</p>', "Mass <b size, <5 mm"),
        ("<p><del>No</del> edema</p>", "edema"),
        (r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}\b No\b0  ed\'e9ma\par Mass}", "No edéma\nMass"),
        (r"{\rtf1 Clear.}{\rtf1 Mass.}", "Clear.\n\nMass."),
        ("A mass <5 mm, and a > b & c; <pending>", "A mass <5 mm, and a > b & c; <pending>"),
        ("Heart &amp; lungs", "Heart & lungs"),
    ],
)
def test_markup_gives_what_a_reader_would_see(marked, plain):
    assert plain_text(marked) == plain


@pytest.mark.parametrize("marked", [r"{\rtf1 There is no", "<b>" * 2**20], ids=["cut", "long"])
def test_markup_that_is_cut_short_or_too_long_is_refused(marked):
    with pytest.raises(Refusal):
        plain_text(marked)
