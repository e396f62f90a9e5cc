import uuid
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from api.operations import Call, Id, operations_under, route
from api.tagging import KeySerializer
from review import grading, worklists
from review.models import Assignment, Grade
from review.permissions import READ_CASES

operation = operations_under("reading")


class AssignmentSerializer(serializers.ModelSerializer):
    title = serializers.CharField(source="study.title")
    instructions = serializers.CharField(source="study.instructions")
    state = serializers.CharField(source="study.state")

    class Meta:
        model = Assignment
        fields = ("id", "study", "title", "instructions", "state", "signed_off_at", "replaced_at")


class WorklistSerializer(serializers.Serializer):
    cases = serializers.IntegerField(help_text="Their positions count from 0.")
    practice = serializers.IntegerField()
    aided = serializers.BooleanField()
    questions = serializers.ListField(child=serializers.DictField())
    revealed = serializers.ListField(child=serializers.IntegerField())
    answers = serializers.ListField(child=serializers.DictField(), help_text="Yours so far.")


class PositionSerializer(serializers.Serializer):
    position = serializers.IntegerField(min_value=0, max_value=2**31 - 1)


class GradeSerializer(PositionSerializer, KeySerializer):
    question = Id(default=0, help_text="Its place among the questions.")
    answer = serializers.ChoiceField(Grade.Answer.values)
    rating = serializers.IntegerField(min_value=1, max_value=6, required=False)
    aided = serializers.BooleanField(default=False)
    comment = serializers.CharField(max_length=2000, required=False, allow_blank=True)
    replaces = serializers.UUIDField(
        required=False,
        allow_null=True,
        help_text="The key of your answer so far, or null for none. If another answer stands by "
        "now, this one is refused. Leave it out to replace whatever stands.",
    )


class AidSerializer(serializers.Serializer):
    aid = serializers.ListField(child=serializers.DictField(), help_text="By question.")


@operation("list_assignments", READ_CASES, returns=AssignmentSerializer, paged=True)
def list_assignments(call: Call) -> Any:
    return worklists.assignments_of(call.user, call.dataset)


@operation("get_worklist", READ_CASES, returns=WorklistSerializer)
def get_worklist(call: Call, study_id: int) -> Any:
    return worklists.worklist(_assignment(call, study_id))


@operation("get_case_preview", READ_CASES, returns="image/jpeg")
def get_case_preview(call: Call, study_id: int, position: int, view: str) -> HttpResponse:
    """A small JPEG of the `frontal` or the `lateral`; 204 if the case has none."""
    return worklists.case_image(_assignment(call, study_id), position, view, "preview")


@operation("save_grade", READ_CASES, body=GradeSerializer, returns=KeySerializer, status=201)
def save_grade(call: Call, study_id: int) -> Any:
    call.body.setdefault("key", uuid.uuid4())
    given = grading.GivenAnswer(**call.body)
    grading.save_grade(_assignment(call, study_id), given)
    return {"key": given.key}


@operation("reveal_aid", READ_CASES, body=PositionSerializer, returns=AidSerializer)
def reveal_aid(call: Call, study_id: int) -> Any:
    """In the sequential design. It locks the case's unaided answers."""
    return {"aid": grading.reveal_aid(_assignment(call, study_id), call.body["position"])}


@operation("sign_off", READ_CASES)
def sign_off(call: Call, study_id: int) -> None:
    grading.sign_off(_assignment(call, study_id))


def _assignment(call: Call, study_id: int) -> Assignment:
    return get_object_or_404(worklists.assignments_of(call.user, call.dataset), study=study_id)


routes = [
    route("reading/", "assignments", get=list_assignments),
    route("reading/<int:study_id>/", "worklist", get=get_worklist),
    route(
        "reading/<int:study_id>/cases/<int:position>/<str:view>.jpg", "case", get=get_case_preview
    ),
    route("reading/<int:study_id>/grades/", "grade", post=save_grade),
    route("reading/<int:study_id>/aid/", "aid", post=reveal_aid),
    route("reading/<int:study_id>/sign-off/", "sign-off", post=sign_off),
]
