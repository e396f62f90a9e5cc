import pytest

from corpus.report_text.masking import mask_report


@pytest.mark.parametrize(
    "identifier",
    [
        *(
            "2024-03-04",
            "4/3/24",
            "04.03.2024",
            "March 4th, 2024",
            "4 Mar 2024",
            "04-MAR-24",
            "May 2019",
            "3rd of May, 19",
        ),
        *("(555) 555-0100", "555-555-0100", "555-0100", "+44 20 7946 0000", "020 7946 0000"),
        "+49 (30) 123 456",
        *("111-11-1111", "AB1234567", "someone@example.org", "mrn-4242", "O'Brien, Sean", "sean"),
    ],
)
def test_an_identifier_is_masked(identifier):
    assert mask_report(f"See {identifier}.", ["O'BRIEN^SEAN"], ["MRN-4242"]) == "See XXXX."


@pytest.mark.parametrize(
    "text",
    [
        "A 2.5 x 1.2 cm mass, 3-4 mm nodules, T11-12, ribs 5/6/7, CTR 15.5/30, 100% of 12 may do.",
        "Small effusion. May be atelectasis. It may small-step.",
        "SMALL EFFUSION MAY BE PRESENT.",
    ],
)
def test_what_gives_labels_is_left_alone_whatever_the_patient_is_called(text):
    assert mask_report(text, ["Small May"], ["12", "effusion"]) == text


def test_a_name_that_is_also_a_word_is_masked_where_it_is_a_name():
    text = "Mrs Small has a small effusion. Told May Small."
    assert mask_report(text, ["Small May"], []) == "Mrs XXXX has a small effusion. Told XXXX."
