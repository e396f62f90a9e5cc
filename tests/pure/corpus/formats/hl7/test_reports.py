import pytest

from tests.messages import obr, obx
from tests.pure.corpus.formats.hl7.reading import versions_in


@pytest.mark.parametrize(
    ("order", "observation", "version"),
    [
        ("F", "F", ("final", "mass")),
        ("", "V", ("final", "mass")),
        ("", "", ("", "mass")),
        ("R", "F", ("preliminary", "mass")),
        ("F", "P", ("preliminary", "mass")),
        ("", "S", ("preliminary", "mass")),
        ("C", "F", ("corrected", "mass")),
        ("F", "C", ("corrected", "mass")),
        ("A", "F", ("addendum", "mass")),
        ("F", "B", ("addendum", "mass")),
        ("C", "A", ("addendum", "mass")),
        ("S", "", ("pending",)),
        ("", "I", ("pending",)),
        ("X", "F", ("withdrawn",)),
        ("C", "D", ("withdrawn",)),
        ("F", "W", ("withdrawn",)),
    ],
)
def test_the_status_comes_from_the_order_and_its_observations(
    tmp_path, order, observation, version
):
    assert versions_in(tmp_path, obr(order), obx("Mass.", observation)) == [version]


@pytest.mark.parametrize(
    ("segments", "versions"),
    [
        ([obr("C"), obx("Edema.", "D"), obx("Mass.")], [("corrected", "mass")]),
        ([obr(), obx("", "U")], [("final",)]),
        (["ORC|CA", obr(), obx("Mass.")], [("withdrawn",)]),
        (["ORC|SC||||CA", obr("")], [("withdrawn",)]),
        (
            [obr("A"), obx("FINDINGS: Edema."), obx("Mass.", "A")],
            [("final", "edema"), ("addendum", "mass")],
        ),
        (
            [obr("C"), obx("Edema.", "C"), obx("Mass.", code="&ADT")],
            [("corrected", "edema"), ("addendum", "mass")],
        ),
        (
            [obr("C"), obx("Hill Hospital.", code="^Report"), obx("Mass.", "A")],
            [("addendum", "hill hospital", "mass")],
        ),
    ],
)
def test_observations_of_different_statuses(tmp_path, segments, versions):
    assert versions_in(tmp_path, *segments) == versions


@pytest.mark.parametrize(
    ("segments", "cause"),
    [
        ([obr("Q"), obx("Mass.")], "in OBR-25, the status 'Q'"),
        ([obr(), obx("Mass.", "Q")], "in OBX-11, the status 'Q'"),
        ([obr()], "no report text"),
        ([obr("C"), obx("Mass.", "D", code="&ADT")], "withdraws only an addendum"),
        ([obr(), obx("There is no"), "DSC|1"], "goes on in another"),
    ],
)
def test_what_cannot_be_placed_in_a_reports_life_is_rejected(tmp_path, segments, cause):
    [found] = versions_in(tmp_path, *segments)
    assert cause in found
