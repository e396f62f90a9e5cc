"""As in `loop/test_blinding.py`: change only what is withheld, and no byte may change."""

import pytest

from corpus.models import Report
from review.models import Grade, Opinion
from tests.database.building import client_of, grade, member, url
from tests.database.loop.test_blinding import whole
from tests.database.loop.walking import rolled_back
from tests.database.review.trials import let_pass, open_trial, part, read_sitting, vendor
from tests.routes import routes

DESIGN = {"design": "crossover", "marks": "point", "panel_rule": "adjudication"}


def everything(study, client):
    """Each answer about the study. Asking for the aid is the one POST that returns anything."""
    values = {"slug": study.dataset.slug, "study_id": study.pk, "view": "frontal", "form": "pixels"}
    values |= {"question_id": study.questions.get().pk, "table": "agreement", "number": 0}
    answers = {name: client.get(url(name, study.dataset)) for name in ("reading", "api-studies")}
    for position in (0, 6):
        values["position"] = position
        for name, parameters in routes():
            if "study_id" in parameters and values.keys() >= set(parameters):
                address = url(name, study.dataset, *(values[each] for each in parameters[1:]))
                if name.endswith("aid"):
                    asked = {"position": position}
                    answers[address, position] = client.post(address, asked, "application/json")
                elif address not in answers:
                    answers[address] = client.get(address)
    return {key: whole(answer) for key, answer in answers.items()}


def changed_by(study, person, hidden_grades):
    client = client_of(person.user)
    with rolled_back():
        before = everything(study, client)
    with rolled_back():
        hidden_grades.update(answer="present", rating=6, comment="Zebra", seconds=9)
        hidden_grades.update(marks=[{"view": "frontal", "x": 1, "y": 1}])
        Opinion.objects.update(score=0.123, report=None)
        Report.objects.update(text="Okapi.")
        study.cases.update(pool="listed", stratum="Okapi")
        after = everything(study, client)
    return [key for key in before if before[key] != after[key]]


@pytest.fixture
def study(dataset, admin, readers):
    for name in "abp":
        member(dataset, name, "admin")
    return open_trial(dataset, admin, "ab", "pq", "judge", outside_model=vendor(dataset), **DESIGN)


def test_a_reader_gets_nothing_of_the_model_the_others_or_their_own_first_sitting(study):
    aided_first, unaided_first = study.readers.order_by("-aided_first")
    for person in (aided_first, part(study, "p")):
        read_sitting(person)
    assert changed_by(study, unaided_first, Grade.objects.all()) == []
    assert changed_by(study, aided_first, Grade.objects.all()) == []
    let_pass(study, days=28)
    assert changed_by(study, aided_first, Grade.objects.all()) == []

    read_sitting(unaided_first)
    let_pass(study, days=28)
    with_aid = changed_by(study, unaided_first, Grade.objects.all())
    assert [(address[-4:], position) for address, position in with_aid] == [("aid/", 6)] * 2


def test_the_panel_gets_nothing_of_the_model_the_report_or_anyones_answers(study):
    own = part(study, "p")
    for name in "aq":
        read_sitting(part(study, name))
    grade(own, 0, "absent")
    assert changed_by(study, own, Grade.objects.exclude(assignment=own)) == []
