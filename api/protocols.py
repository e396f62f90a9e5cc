"""How a study is being run: its protocol, what departed from it, and where its people stand."""

from typing import Any

from django.http import HttpResponseBase
from rest_framework import serializers

from api.operations import Call, Id, operations_under, route
from api.studies import find_study
from review import amendments, exports, protocols
from review.blinding import disclose
from review.designs import MAX_WASHOUT_DAYS
from review.endpoints import primary_in_words
from review.models import Assignment, Deviation
from review.people import MAX_YEARS, missing_people
from review.permissions import DESIGN_STUDIES, SEE_STUDY_RESULTS
from review.progress import standings

operation = operations_under("studies")


class DeviationSerializer(serializers.ModelSerializer):
    created_by = serializers.CharField(allow_null=True)

    class Meta:
        model = Deviation
        fields = ("id", "kind", "description", "reason", "created_by", "created_at")


class ConductSerializer(serializers.Serializer):
    primary_endpoint = serializers.CharField(allow_blank=True, help_text="In a sentence.")
    cautions = serializers.ListField(
        child=serializers.CharField(),
        help_text="A draft's, once its cases are drawn. Later, those that stood on opening.",
    )
    missing = serializers.ListField(
        child=serializers.CharField(), help_text="Whom a draft needs before it can open."
    )
    fingerprint = serializers.CharField(allow_blank=True, help_text="The protocol file's SHA-256.")
    deviations = DeviationSerializer(many=True)


class ProtocolSerializer(serializers.Serializer):
    """With every other setting of the design."""

    format = serializers.IntegerField()
    title = serializers.CharField()
    opened_at = serializers.DateTimeField()
    questions = serializers.ListField(child=serializers.DictField())
    cases = serializers.DictField(help_text="Counts and digests. It names no exam.")
    people = serializers.ListField(child=serializers.DictField())
    cautions = serializers.ListField(child=serializers.CharField())


class StandingSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="assignment.pk")
    username = serializers.CharField(source="assignment.user.username")
    role = serializers.ChoiceField(Assignment.Role.choices, source="assignment.role")
    group = serializers.IntegerField(source="assignment.group")
    aided_first = serializers.BooleanField(source="assignment.aided_first", allow_null=True)
    status = serializers.CharField()
    done = serializers.IntegerField(source="progress.done", allow_null=True)
    total = serializers.IntegerField(source="progress.total", allow_null=True)
    washout_ends_at = serializers.DateTimeField(allow_null=True)
    last_answer_at = serializers.DateTimeField(allow_null=True)
    behind = serializers.CharField(allow_blank=True, help_text="Why, if they are.")
    seen_before = serializers.IntegerField(allow_null=True, help_text="Cases that they had met.")


class StudyProgressSerializer(serializers.Serializer):
    people = StandingSerializer(many=True)


class ExperienceSerializer(serializers.Serializer):
    assignment = Id(help_text="The reader's id.")
    years_of_experience = serializers.IntegerField(
        min_value=0, max_value=MAX_YEARS, allow_null=True
    )
    specialty = serializers.ChoiceField(Assignment.Specialty.choices, allow_blank=True)


class AmendmentSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=2000)
    instructions = serializers.CharField(max_length=5000, required=False, allow_blank=True)
    washout_days = serializers.IntegerField(min_value=0, max_value=MAX_WASHOUT_DAYS, required=False)
    experience = serializers.ListField(child=ExperienceSerializer(), max_length=200, required=False)
    note = serializers.CharField(
        max_length=2000, required=False, help_text="Anything else that departed from the protocol."
    )


@operation("get_conduct", DESIGN_STUDIES, returns=ConductSerializer)
def get_conduct(call: Call, study_id: int) -> Any:
    """Whoever asks for it is no blind reader of the study."""
    return _conduct(call, study_id)


@operation("amend_study", DESIGN_STUDIES, body=AmendmentSerializer, returns=ConductSerializer)
def amend_study(call: Call, study_id: int) -> Any:
    """Each change is listed as a deviation. Whatever is left out stays as it is."""
    experience = [amendments.Experience(**each) for each in call.body.pop("experience", [])]
    amendment = amendments.Amendment(**call.body, experience=experience)
    amendments.amend(find_study(call, study_id), call.user, amendment)
    return _conduct(call, study_id)


@operation("get_protocol", DESIGN_STUDIES, returns=ProtocolSerializer)
def get_protocol(call: Call, study_id: int) -> HttpResponseBase:
    """As it was frozen on opening. The SHA-256 of these bytes is the fingerprint."""
    return protocols.protocol_download(find_study(call, study_id), call.user)


@operation("get_study_progress", DESIGN_STUDIES, returns=StudyProgressSerializer)
def get_study_progress(call: Call, study_id: int) -> Any:
    """Who is behind, and when each washout ends."""
    return {"people": standings(find_study(call, study_id), call.user)}


@operation("export_marks", SEE_STUDY_RESULTS, returns="text/csv")
def export_marks(call: Call, study_id: int) -> HttpResponseBase:
    return exports.marks_download(find_study(call, study_id), call.user)


def _conduct(call: Call, study_id: int) -> Any:
    study = disclose(call.user, find_study(call, study_id))
    return {
        "primary_endpoint": primary_in_words(study),
        "cautions": protocols.cautions_of(study),
        "missing": [] if study.opened_at else missing_people(study),
        "fingerprint": study.fingerprint,
        "deviations": study.deviations.select_related("created_by"),
    }


routes = [
    route("studies/<int:study_id>/conduct/", "study-conduct", get=get_conduct, post=amend_study),
    route("studies/<int:study_id>/protocol.json", "study-protocol", get=get_protocol),
    route("studies/<int:study_id>/progress/", "study-progress", get=get_study_progress),
    route("studies/<int:study_id>/marks.csv", "study-marks", get=export_marks),
]
