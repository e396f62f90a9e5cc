import datetime
import itertools

import pytest

from corpus.formats.records import ReportStatus
from corpus.report_versions import Version, history_of

STATUSES = {
    "?": ReportStatus.UNSTATED,
    "I": ReportStatus.PENDING,
    "P": ReportStatus.PRELIMINARY,
    "F": ReportStatus.FINAL,
    "C": ReportStatus.CORRECTED,
    "A": ReportStatus.ADDENDUM,
    "W": ReportStatus.WITHDRAWN,
}


def version(written):
    """A status's letter, the day of issue or a dash, and any text: "F2 Clear."."""
    day = written[1]
    issued = None if day == "-" else datetime.datetime(2024, 1, int(day), tzinfo=datetime.UTC)
    return Version(written[3:], STATUSES[written[0]], issued)


def current(sent):
    return history_of([version(each) for each in sent]).current


@pytest.mark.parametrize(
    ("sent", "text"),
    [
        (["P- Mass.", "F- Clear."], "Clear."),
        (["P3 Mass.", "F2 Clear.", "I4"], "Clear."),
        (["P- Mass.", "?- Clear."], "Clear."),
        (["P1 Mass.", "P2 Edema."], "Edema."),
        (["P- Mass.", "F- Edema.", "C- Clear."], "Clear."),
        (["F1 Mass.", "C2 Edema.", "C3 Mass."], "Mass."),
        (["F1 Mass.", "A1 Edema."], "Mass.\n\nADDENDUM: Edema."),
        (["F- Mass.", "A- Edema.", "A- Edema."], "Mass.\n\nADDENDUM: Edema."),
        (["F1 Mass.", "A2 Addendum: Edema.", "C3 Nodule."], "Nodule.\n\nAddendum: Edema."),
        (["F1 Mass.", "A2 Mass. Edema.", "A3 Mass. Edema. Scar."], "Mass. Edema. Scar."),
        (["F1 Mass.", "A2 Edema.", "C3 Mass. Edema."], "Mass. Edema."),
        (["F- No edema.", "A- edema."], "No edema.\n\nADDENDUM: edema."),
        (["F- History: Edema.", "A- Edema."], "History: Edema.\n\nADDENDUM: Edema."),
        (["F1 Mass.", "A2 Edema.", "W3"], ""),
        (["F1 Mass.", "W1"], ""),
        (["F1 Mass.", "W2", "A3 Edema."], ""),
        (["F1 Mass.", "A1 Edema.", "W2", "F3 Clear."], "Clear."),
        (["I1"], ""),
    ],
)
def test_the_current_text_is_the_same_in_any_order_of_arrival_and_when_all_comes_twice(sent, text):
    for order in itertools.permutations(sent):
        assert (current(order).text, current(order * 2).text) == (text, text), order


@pytest.mark.parametrize(
    ("sent", "text", "status"),
    [
        (["?- Mass.", "?- Clear.", "?- Mass."], "Clear.", ""),
        (["F- Mass.", "C- Clear.", "?- Mass."], "Clear.", "corrected"),
        (["F- Mass.", "W-", "?- Mass."], "", "withdrawn"),
        (["F- Mass.", "W-", "P- Edema."], "", "withdrawn"),
        (["F- Mass.", "W-", "F- Clear."], "Clear.", "final"),
        (["P1 Mass.", "F2"], "Mass.", "final"),
        (["P- Mass.", "F-  Mass.", "P- Edema."], "Mass.", "final"),
    ],
)
def test_without_times_the_order_of_arrival_decides_but_an_old_text_does_not_return(
    sent, text, status
):
    assert current(sent)[:2] == (text, status)
