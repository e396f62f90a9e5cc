import pytest

from curation.language.own_terms import terms_from
from curation.language.suggester import Suggester
from curation.language.terms import parse_terms
from tests.pure.curation.language.reading import in_words


def says(text, *finding):
    return in_words(Suggester({"it": terms_from(*finding)}).read(text).decision)


def test_a_finding_is_suggested_from_its_name_abbreviations_and_definition():
    finding = ("Pneumoperitoneum", "pnp, fa", "Free air under the diaphragm. Also called free gas.")
    for text in ("Small pneumoperitoneum", "Large PNP", "Free air under the diaphragm", "Free gas"):
        assert says(text, *finding) == "it"
    assert says("No pneumoperitoneum", *finding) == "negative"
    assert says("Possible pneumoperitoneum", *finding) == "it?"
    assert says("The FA is seen", *finding) == "abstains"


def test_a_name_of_a_place_and_a_fault_is_found_in_either_order():
    assert says("Erosion of the left sixth rib", "Rib erosion", "", "") == "it"


@pytest.mark.parametrize("name", ["Other", "Normal", "No finding", "Lung", "Abnormal", "+|,"])
def test_a_general_name_gives_no_terms(name):
    assert terms_from(name, "", "Anything in the lung, heart or bones.") == ""


def test_the_notation_in_a_name_is_only_text():
    [term] = parse_terms(terms_from("foo+bar|baz", "", ""))
    assert term.phrases == (("foo", "bar", "baz"),)
