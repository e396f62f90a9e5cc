import uuid

import pytest

from common.refusal import Refusal
from tests.database.building import member
from tests.database.validation.error_review.reviewing import mark
from validation.error_review.marking import marked_calls
from validation.reports.validations import delete_validation


def outcomes(validation):
    calls = marked_calls(validation).values()
    return {call.marks[0].exam.source_id: call.outcome for call in calls}


def test_a_persons_newest_mark_counts_and_none_is_lost(validation, admin):
    for answer in ("label-wrong", "model-wrong"):
        mark(validation, admin, "d", answer)
    for answer in ("label-wrong", "none"):
        mark(validation, admin, "c", answer)
    assert outcomes(validation) == {"d": "model-wrong"}
    assert validation.error_marks.count() == 4
    with pytest.raises(Refusal, match="reviewed"):
        delete_validation(validation, admin)


def test_those_who_could_tell_decide_unless_they_disagree(dataset, validation, admin, curator):
    mark(validation, admin, "d", "label-wrong")
    mark(validation, curator, "d", "cannot-tell")
    assert outcomes(validation) == {"d": "label-wrong"}
    mark(validation, member(dataset, "third", "curator"), "d", "model-wrong")
    assert outcomes(validation) == {"d": None}


def test_a_second_delivery_changes_nothing_even_after_a_later_mark(validation, admin, curator):
    key = uuid.uuid4()
    mark(validation, admin, "d", "label-wrong", key=key)
    mark(validation, admin, "d", "model-wrong")
    mark(validation, admin, "d", "label-wrong", key=key)
    assert outcomes(validation) == {"d": "model-wrong"}
    with pytest.raises(Refusal, match="another mark"):
        mark(validation, curator, "d", "label-wrong", key=key)


def test_only_a_call_that_was_made_takes_a_mark_and_only_one_that_fits(validation, admin):
    for exam, answer, finding, cause in (
        ("h", "label-wrong", "mass", "no call"),
        ("d", "label-wrong", "nodule", "no call"),
        ("d", "both-right", "mass", "false-positive"),
        ("a", "model-wrong", "mass", "true-positive"),
    ):
        with pytest.raises(Refusal, match=cause):
            mark(validation, admin, exam, answer, finding)
    assert not validation.error_marks.exists()
