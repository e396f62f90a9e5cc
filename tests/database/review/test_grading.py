import uuid

import pytest

from common.refusal import Refusal
from review import grading
from review.models import Grade
from tests.database.building import (
    client_of,
    grade,
    open_study,
)
from tests.database.review.steps import address


def test_a_grade_is_stored_once_and_is_final_after_sign_off(dataset, admin, readers):
    assignment = open_study(dataset, admin, readers).assignments.first()
    given = grade(assignment, 0, "present")
    with pytest.raises(Refusal, match="5 of your cases"):
        grading.sign_off(assignment)
    with pytest.raises(Refusal, match="Ratings"):
        grade(assignment, 1, "present", rating=2)
    for position in range(1, 6):
        grade(assignment, position, "absent")
    grading.sign_off(assignment)
    grading.save_grade(assignment, given)
    with pytest.raises(Refusal, match="signed off"):
        grade(assignment, 0, "absent")
    assert assignment.grades.count() == 6


def test_a_key_is_refused_for_any_answer_but_its_own(dataset, admin, readers):
    own, other = open_study(dataset, admin, readers[:2]).assignments.all()
    elsewhere = open_study(dataset, admin, readers[:2]).assignments.get(user=own.user)
    key = grade(own, 0, "present").key
    for assignment, position, answer, rest in (
        (own, 0, "absent", {}),
        (own, 1, "present", {}),
        (own, 0, "present", {"comment": "Small"}),
        (own, 0, "present", {"rating": 5}),
        (other, 0, "present", {}),
        (elsewhere, 0, "present", {}),
    ):
        with pytest.raises(Refusal, match="key belongs to another answer"):
            grade(assignment, position, answer, key=key, **rest)
    assert Grade.objects.count() == 1


def test_an_answer_that_waited_offline_does_not_overrule_a_later_one(dataset, admin, readers):
    study = open_study(dataset, admin, readers)
    client = client_of(readers[0])

    def send(answer, replaces):
        body = {"key": uuid.uuid4().hex, "position": 0, "question": 0, "answer": answer}
        return client.post(
            address("grade", study), {**body, "replaces": replaces}, "application/json"
        )

    def standing():
        [answer] = client.get(address("api-worklist", study)).json()["answers"]
        return answer

    assert send("absent", None).status_code == 200
    late = send("present", None)
    assert (late.status_code, standing()["answer"]) == (400, "absent")
    assert "that one stands: absent" in late.json()["error"]
    assert send("absent", None).status_code == 200
    assert send("present", standing()["key"]).status_code == 200
    assert standing()["answer"] == "present"
