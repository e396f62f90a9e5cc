import datetime

import pytest
from django.utils import timezone

from common.refusal import Refusal
from corpus.embargoes import withheld_splits
from review import grading, studies
from review.amendments import Amendment, amend
from review.worklists import worklist
from tests.database.building import client_of, grade, url
from tests.database.review.steps import address, csv_rows, text_of
from tests.database.review.trials import let_pass, open_trial, part, read_sitting, vendor


@pytest.fixture
def crossover(dataset, admin, readers):
    return open_trial(dataset, admin, "ab", outside_model=vendor(dataset), design="crossover")


def test_the_server_keeps_the_second_sitting_shut_until_the_washout_has_passed(crossover, admin):
    reader = crossover.readers.get(aided_first=True)
    client = client_of(reader.user)
    first, second = reader.order[:6], reader.order[6:]
    assert sorted(first) == sorted(second) and first != second

    def image(position):
        return client.get(address("case-image", crossover, position, "frontal", "preview"))

    assert (image(5).status_code, image(6).status_code) == (200, 404)
    with pytest.raises(Refusal, match="no such case"):
        grade(reader, 6, "absent", rating=1)
    read_sitting(reader)
    grading.sign_off(reader)  # Sent twice.
    let_pass(crossover, days=27, hours=23)
    assert (image(5).status_code, image(6).status_code) == (404, 404)
    with pytest.raises(Refusal, match="the second opens on"):
        grade(reader, 6, "absent", rating=1)
    opens = timezone.localtime(reader.first_sitting_ended_at + datetime.timedelta(hours=1))
    when = f"{opens.day} {opens:%B %Y, %H:%M}"
    assert when in text_of(client.get(address("read", crossover)))
    assert f"in washout until {when}" in text_of(client_of(admin).get(address("study", crossover)))
    assert "Hearts" not in text_of(client.get(url("dataset", crossover.dataset)))
    assert withheld_splits(reader.user, crossover.dataset) == {"test"}

    let_pass(crossover, hours=1)
    grading.sign_off(reader, 1)  # From a page that was left open for four weeks.
    assert (image(5).status_code, image(6).status_code) == (404, 200)
    with pytest.raises(Refusal, match="its answers are final"):
        grade(reader, 5, "present", rating=6, aided=True)
    with pytest.raises(Refusal, match="without the model"):
        grading.reveal_aid(reader, 6)
    grade(reader, 6, "absent", rating=1)
    amend(crossover, admin, Amendment("Asked for by the sponsor", washout_days=60))
    read_sitting(reader)
    assert reader.signed_off_at
    rows = csv_rows(client_of(admin).get(address("grades", crossover)))
    counted = [(row["sitting"], row["step"]) for row in rows if row["counts"] == "1"]
    assert counted == [("1", "aided")] * 6 + [("2", "unaided")] * 6


def test_a_newcomer_takes_over_the_order_of_treatments_and_starts_from_the_first(
    crossover, admin, readers
):
    leaver = crossover.readers.get(aided_first=False)
    read_sitting(leaver)
    newcomer = studies.assign(crossover, admin, readers[2], replaces=leaver, reason="Moved away")
    given = worklist(newcomer)
    assert (given["sitting"], given["concurrent"], given["answers"]) == (1, False, [])
    assert crossover.deviations.values_list("kind", "reason").get() == ("replaced", "Moved away")


def test_concurrent_aid_is_there_from_the_start_and_every_answer_is_aided(dataset, admin, readers):
    model = vendor(dataset)
    study = open_trial(dataset, admin, "ab", outside_model=model, design="concurrent")
    reader = part(study, "a")
    with pytest.raises(Refusal, match="every answer is an aided one"):
        grade(reader, 0, "absent", rating=1)
    read_sitting(reader)
    assert list(reader.grades.values_list("aided", flat=True)) == [True] * 6


def test_the_organiser_sees_who_is_behind(dataset, admin, readers):
    study = open_trial(dataset, admin, "abc")
    for name, cases in (("a", 6), ("b", 4), ("c", 1)):
        for position in range(cases):
            grade(part(study, name), position, "absent")

    def standings():
        people = client_of(admin).get(address("api-study-progress", study)).json()["people"]
        return [(each["done"], each["status"], each["behind"]) for each in people]

    assert standings() == [
        (6, "has yet to sign off", ""),
        (4, "reading", ""),
        (1, "reading", "well short of the others"),
    ]
    long_ago = timezone.now() - datetime.timedelta(days=9)
    type(study).objects.update(opened_at=long_ago)
    study.assignments.update(began_at=long_ago)
    part(study, "b").grades.update(created_at=long_ago)
    assert [behind for *_, behind in standings()[:2]] == ["", "no answer for 9 days"]
