import datetime
import uuid
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from api.operations import Call, Id, operations_under, route
from api.tagging import KeySerializer
from corpus.images import VIEWS
from review import grading, worklists
from review.marks import MAX_MARKS
from review.models import Assignment, Grade, Study
from review.permissions import READ_CASES
from review.sittings import washout_ends_at

operation = operations_under("reading")
WASHOUT_HELP = "When the second sitting opens. Null until a first sitting is signed off."


class AssignmentSerializer(serializers.ModelSerializer):
    title = serializers.CharField(source="study.title")
    instructions = serializers.CharField(source="study.instructions")
    state = serializers.CharField(source="study.state")
    washout_ends_at = serializers.SerializerMethodField(help_text=WASHOUT_HELP)

    class Meta:
        model = Assignment
        fields = (
            "id",
            "study",
            "title",
            "instructions",
            "state",
            "role",
            "washout_ends_at",
            "signed_off_at",
            "replaced_at",
        )

    def get_washout_ends_at(self, assignment: Assignment) -> datetime.datetime | None:
        return washout_ends_at(assignment)


class WorklistSerializer(serializers.Serializer):
    """Of the current sitting alone."""

    role = serializers.ChoiceField(Assignment.Role.choices)
    sitting = serializers.IntegerField()
    sittings = serializers.IntegerField()
    washout_ends_at = serializers.DateTimeField(allow_null=True, help_text=WASHOUT_HELP)
    first_position = serializers.IntegerField(help_text="0, unless this is a second sitting.")
    cases = serializers.IntegerField(help_text="Their positions count from `first_position`.")
    practice = serializers.IntegerField()
    aided = serializers.BooleanField(help_text="Each case is answered unaided, and then aided.")
    concurrent = serializers.BooleanField(help_text="Ask for the aid, then answer once.")
    scale = serializers.ChoiceField(Study.Scale.choices)
    needs_rating = serializers.BooleanField()
    marks = serializers.ChoiceField(Study.Marks.choices)
    shows_report = serializers.BooleanField()
    disputes = serializers.ListField(
        child=serializers.DictField(), help_text="All that an adjudicator is asked."
    )
    questions = serializers.ListField(child=serializers.DictField())
    revealed = serializers.ListField(child=serializers.IntegerField())
    answers = serializers.ListField(child=serializers.DictField(), help_text="Yours so far.")


class PositionSerializer(serializers.Serializer):
    position = serializers.IntegerField(min_value=0, max_value=2**31 - 1)


class Pixels(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=2**31 - 1, **options)


class MarkSerializer(serializers.Serializer):
    """In the image's own pixels, from its top left corner. A point has no width or height."""

    view = serializers.ChoiceField(VIEWS)
    x = Pixels()
    y = Pixels()
    width = Pixels(default=0)
    height = Pixels(default=0)


class GradeSerializer(PositionSerializer, KeySerializer):
    question = Id(default=0, help_text="Its place among the questions.")
    answer = serializers.ChoiceField(Grade.Answer.values)
    rating = serializers.IntegerField(
        min_value=0, max_value=100, required=False, help_text="By the scale: 1 to 6, or 0 to 100."
    )
    marks = serializers.ListField(child=MarkSerializer(), max_length=MAX_MARKS, required=False)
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


class CaseReportSerializer(serializers.Serializer):
    report = serializers.CharField(allow_null=True)


class SittingSerializer(serializers.Serializer):
    sitting = serializers.IntegerField(
        min_value=1, max_value=2, required=False, help_text="The one that you mean to end."
    )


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


@operation("get_case_report", READ_CASES, returns=CaseReportSerializer)
def get_case_report(call: Call, study_id: int, position: int) -> Any:
    """For a reference panel whose protocol lets it read with the report."""
    return {"report": worklists.case_report(_assignment(call, study_id), position)}


@operation("save_grade", READ_CASES, body=GradeSerializer, returns=KeySerializer, status=201)
def save_grade(call: Call, study_id: int) -> Any:
    call.body.setdefault("key", uuid.uuid4())
    given = grading.GivenAnswer(**call.body)
    grading.save_grade(_assignment(call, study_id), given)
    return {"key": given.key}


@operation("reveal_aid", READ_CASES, body=PositionSerializer, returns=AidSerializer)
def reveal_aid(call: Call, study_id: int) -> Any:
    """The model's output, wherever you read with it. It locks the case's unaided answers."""
    return {"aid": grading.reveal_aid(_assignment(call, study_id), call.body["position"])}


@operation("sign_off", READ_CASES, query=SittingSerializer)
def sign_off(call: Call, study_id: int) -> None:
    """It ends the current sitting. After the first of two, the washout begins."""
    grading.sign_off(_assignment(call, study_id), call.query.get("sitting"))


def _assignment(call: Call, study_id: int) -> Assignment:
    return get_object_or_404(worklists.assignments_of(call.user, call.dataset), study=study_id)


routes = [
    route("reading/", "assignments", get=list_assignments),
    route("reading/<int:study_id>/", "worklist", get=get_worklist),
    route(
        "reading/<int:study_id>/cases/<int:position>/<str:view>.jpg", "case", get=get_case_preview
    ),
    route(
        "reading/<int:study_id>/cases/<int:position>/report/", "case-report", get=get_case_report
    ),
    route("reading/<int:study_id>/grades/", "grade", post=save_grade),
    route("reading/<int:study_id>/aid/", "aid", post=reveal_aid),
    route("reading/<int:study_id>/sign-off/", "sign-off", post=sign_off),
]
