from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from accounts.models import User
from api.jobs import JobSerializer
from api.operations import Call, Id, operations_under, route
from api.runs import finished_run
from common.refusal import Refusal
from curation.models import Finding, Hit
from curation.ontology.findings import Ontology
from review import questions, studies
from review.blinding import disclose, is_withheld, sees_progress
from review.counts import progress_of
from review.designs import MAX_GROUPS, MAX_WASHOUT_DAYS, use_model
from review.models import Assignment, Question, Study
from review.people import MAX_YEARS
from review.permissions import DESIGN_STUDIES, OPEN_AND_CLOSE_STUDIES

operation = operations_under("studies")


class ReaderSerializer(serializers.ModelSerializer):
    username = serializers.CharField(source="user.username")
    cases_done = serializers.SerializerMethodField(
        help_text="With practice cases and repeats. Null if the study is withheld from you, "
        "unless you are reading it."
    )

    class Meta:
        model = Assignment
        fields = (
            "id",
            "username",
            "role",
            "specialty",
            "years_of_experience",
            "knew_pools",
            "cases_done",
            "signed_off_at",
            "replaced_at",
        )

    def get_cases_done(self, assignment: Assignment) -> int | None:
        if not sees_progress(self.context["call"].user, assignment.study):
            return None
        return progress_of(assignment).done


class QuestionSerializer(serializers.ModelSerializer):
    class Meta:
        model = Question
        fields = ("id", "name", "definition")


class StudySerializer(serializers.ModelSerializer):
    """Nothing of its pools or cases, so that looking at it unblinds no one."""

    job = serializers.SerializerMethodField(
        help_text="Its last draw or analysis. Null while the study is withheld from you."
    )
    questions = QuestionSerializer(many=True)
    readers = ReaderSerializer(many=True)
    panel = ReaderSerializer(many=True, help_text="With its adjudicator.")

    class Meta:
        model = Study
        fields = (
            "id",
            "title",
            "state",
            "design",
            "split",
            "cohort",
            "run",
            "outside_model",
            "job",
            "questions",
            "readers",
            "panel",
        )

    @extend_schema_field(JobSerializer(allow_null=True))
    def get_job(self, study: Study) -> Any:
        if study.job is None or is_withheld(self.context["call"].user, study):
            return None
        return JobSerializer(study.job, context=self.context).data


class DesignSerializer(serializers.ModelSerializer):
    findings = serializers.ListField(child=serializers.CharField(), min_length=1, help_text="Keys.")
    run = Id(required=False)
    model = Id(required=False, allow_null=True, help_text="Any model's id, in place of `run`.")
    cohort = Id(required=False, allow_null=True, help_text="In place of `split`.")
    primary_finding = serializers.CharField(required=False, help_text="A key; else the first.")
    washout_days = serializers.IntegerField(min_value=0, max_value=MAX_WASHOUT_DAYS, required=False)
    groups = serializers.IntegerField(
        min_value=1, max_value=MAX_GROUPS, required=False, help_text="Over 1 for a split-plot."
    )
    stratify_by = serializers.CharField(
        max_length=200,
        required=False,
        allow_blank=True,
        help_text="`sex`, `age`, `view`, `year`, `label` or `attribute:NAME`.",
    )
    margin = serializers.FloatField(min_value=0.001, max_value=0.5, required=False)
    listed = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Exam ids, in place of the pools."
    )

    class Meta:
        model = Study
        fields = (
            "title",
            "instructions",
            "design",
            "split",
            "positives",
            "randoms",
            "practice",
            "repeats",
            "one_per_patient",
            "seed",
            "findings",
            "run",
            "margin",
            "listed",
            "model",
            "cohort",
            "stratify_by",
            "allocation",
            "washout_days",
            "groups",
            "scale",
            "marks",
            "panel_rule",
            "panel_sees_report",
            "primary_endpoint",
            "primary_finding",
            "primary_comparison",
            "endpoint_margin",
            "sizing",
        )
        extra_kwargs = {
            name: {"min_value": 0, "max_value": 2**31 - 1 if name == "seed" else 10_000}
            for name in ("positives", "randoms", "practice", "repeats", "seed")
        }


class SearchSerializer(serializers.Serializer):
    pattern = serializers.CharField(help_text="What the positive pool's reports mention.")
    threshold = serializers.FloatField(
        default=None, allow_null=True, help_text="On the model's own scale."
    )


class HitSerializer(serializers.ModelSerializer):
    text = serializers.CharField(source="sentence.text")

    class Meta:
        model = Hit
        fields = ("id", "text", "reports", "is_checked", "is_struck")


class CheckedHitsSerializer(serializers.Serializer):
    checked = serializers.ListField(child=Id(), max_length=1000)
    struck = serializers.ListField(
        child=Id(), max_length=1000, help_text="The false ones of those."
    )
    seen_struck = serializers.ListField(
        child=Id(),
        max_length=1000,
        required=False,
        help_text="Those that you saw struck out. Without it, a colleague's strike is not undone.",
    )


class NewReaderSerializer(serializers.Serializer):
    username = serializers.CharField()
    years_of_experience = serializers.IntegerField(min_value=0, max_value=MAX_YEARS, required=False)
    specialty = serializers.ChoiceField(Assignment.Specialty.choices, required=False)
    role = serializers.ChoiceField(Assignment.Role.choices, required=False)
    knew_pools = serializers.BooleanField(default=False)
    replaces = Id(required=False, help_text="In an open study: the reader's id to take over from.")
    reason = serializers.CharField(max_length=2000, required=False, help_text="For replacing them.")


@operation("list_studies", DESIGN_STUDIES, returns=StudySerializer, paged=True)
def list_studies(call: Call) -> Any:
    return call.dataset.studies.select_related("job").prefetch_related("questions")


@operation(
    "draft_study", DESIGN_STUDIES, body=DesignSerializer, returns=StudySerializer, status=202
)
def draft_study(call: Call) -> Study:
    """Its job draws the cases. Whoever drafts a study is no blind reader of it.

    If you have a draft with this very design already, you get that one and no second.
    """
    study = Study(dataset=call.dataset)
    findings = _apply_design(call, study)
    draft = studies.create_draft(study, call.user, findings, "seed" in call.body)
    return find_study(call, draft.pk)


@operation(
    "change_draft", DESIGN_STUDIES, body=DesignSerializer, returns=StudySerializer, status=202
)
def change_draft(call: Call, study_id: int) -> Study:
    study = find_study(call, study_id)
    studies.save_draft(study, call.user, _apply_design(call, study))
    return find_study(call, study_id)


@operation("get_study", DESIGN_STUDIES, returns=StudySerializer)
def get_study(call: Call, study_id: int) -> Study:
    return find_study(call, study_id)


@operation("delete_draft", DESIGN_STUDIES)
def delete_draft(call: Call, study_id: int) -> None:
    studies.delete_draft(find_study(call, study_id), call.user)


@operation(
    "change_question", DESIGN_STUDIES, body=SearchSerializer, returns=StudySerializer, status=202
)
def change_question(call: Call, study_id: int, question_id: int) -> Study:
    questions.change_question(_question(call, study_id, question_id), call.user, **call.body)
    return find_study(call, study_id)


@operation("list_hits", DESIGN_STUDIES, returns=HitSerializer, paged=True)
def list_hits(call: Call, study_id: int, question_id: int) -> Any:
    """The sentences behind the positive pool, and behind the report's opinion."""
    return _question(call, study_id, question_id).search.hits.select_related("sentence")


@operation(
    "strike_hits", DESIGN_STUDIES, body=CheckedHitsSerializer, returns=StudySerializer, status=202
)
def strike_hits(call: Call, study_id: int, question_id: int) -> Study:
    """The cases are drawn again."""
    questions.strike_hits(_question(call, study_id, question_id), call.user, **call.body)
    return find_study(call, study_id)


@operation(
    "assign_reader", DESIGN_STUDIES, body=NewReaderSerializer, returns=ReaderSerializer, status=201
)
def assign_reader(call: Call, study_id: int) -> Assignment:
    study, body = find_study(call, study_id), call.body
    people = User.objects.filter(memberships__dataset=call.dataset, is_simulated=False).distinct()
    user = get_object_or_404(people, username__iexact=body.pop("username"))
    if "replaces" in body:
        body["replaces"] = get_object_or_404(study.assignments, pk=body["replaces"])
    return studies.assign(study, call.user, user, **body)


@operation("unassign_reader", DESIGN_STUDIES)
def unassign_reader(call: Call, study_id: int, assignment_id: int) -> None:
    studies.unassign(
        get_object_or_404(find_study(call, study_id).assignments, pk=assignment_id), call.user
    )


@operation("open_study", OPEN_AND_CLOSE_STUDIES, returns=StudySerializer)
def open_study(call: Call, study_id: int) -> Study:
    studies.open_study(find_study(call, study_id), call.user)
    return find_study(call, study_id)


@operation("close_study", OPEN_AND_CLOSE_STUDIES, returns=StudySerializer, status=202)
def close_study(call: Call, study_id: int) -> Study:
    """Its job computes the results."""
    studies.close_study(find_study(call, study_id), call.user)
    return find_study(call, study_id)


def _apply_design(call: Call, study: Study) -> list[Finding]:
    """Put the body's design into `study`, unsaved, and give its findings."""
    live = {finding.key: finding for finding in Ontology(call.dataset).live}
    body = call.body
    keys = list(dict.fromkeys(body.pop("findings")))
    if unknown := [key for key in (*keys, body.get("primary_finding")) if key and key not in live]:
        raise Refusal(f"No finding in use has the key {unknown[0]!r}.")
    if "primary_finding" in body:
        body["primary_finding"] = live[body["primary_finding"]]
    if "run" in body and "model" in body:
        raise Refusal("A study has one model. Give either `run` or `model`.")
    if "run" in body:
        body.update(run=finished_run(call, body["run"]), outside_model=None)
    if "model" in body:
        pk = body.pop("model")
        use_model(study, None if pk is None else get_object_or_404(call.dataset.models, pk=pk))
    if body.get("cohort") is not None:
        body["cohort"] = get_object_or_404(call.dataset.cohorts, pk=body["cohort"])
    if "listed" in body:
        body["listed"] = list(dict.fromkeys(body["listed"]))
    # A new design gets its usual endpoint, and a new endpoint its usual comparison and no margin.
    if body.get("design", study.design) != study.design:
        body.setdefault("primary_endpoint", "")
    if body.get("primary_endpoint", study.primary_endpoint) != study.primary_endpoint:
        study.primary_comparison, study.endpoint_margin = "", None
    for name, value in body.items():
        setattr(study, name, value)
    return [live[key] for key in keys]


def find_study(call: Call, study_id: int) -> Study:
    return get_object_or_404(call.dataset.studies.select_related("job"), pk=study_id)


def _question(call: Call, study_id: int, question_id: int) -> Question:
    return get_object_or_404(
        disclose(call.user, find_study(call, study_id)).questions, pk=question_id
    )


routes = [
    route("studies/", "studies", get=list_studies, post=draft_study),
    route("studies/<int:study_id>/", "study", get=get_study, put=change_draft, delete=delete_draft),
    route("studies/<int:study_id>/questions/<int:question_id>/", "question", put=change_question),
    route(
        "studies/<int:study_id>/questions/<int:question_id>/hits/",
        "hits",
        get=list_hits,
        post=strike_hits,
    ),
    route("studies/<int:study_id>/readers/", "readers", post=assign_reader),
    route("studies/<int:study_id>/readers/<int:assignment_id>/", "reader", delete=unassign_reader),
    route("studies/<int:study_id>/open/", "open-study", post=open_study),
    route("studies/<int:study_id>/close/", "close-study", post=close_study),
]
