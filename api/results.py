from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from api import plans
from api.jobs import JobSerializer
from api.operations import Call, Id, operations_under, route
from api.runs import finished_run
from api.studies import StudySerializer, find_study
from common.refusal import Refusal
from common.uploads import on_disk
from jobs.models import Job
from review import exports, references, studies, tables
from review.file_analysis import AGREEMENT, PLAN, STANDALONE, FileOptions, request_file_analysis
from review.models import Study
from review.permissions import ANALYSE_GRADE_FILES, SEE_STUDY_RESULTS, SET_REFERENCES
from review.rating_tables import IMRMC, MRMCAOV, ratings_download
from review.report.bundle import report_download
from review.stats.grade_files import MAX_READERS
from review.stats.readings import COVARIANCES, Endpoint
from validation.scores.lookup import models_of

operation = operations_under("results")


class ResultsSerializer(serializers.Serializer):
    findings = serializers.ListField(
        child=serializers.DictField(),
        help_text="With the keys of the `agreement` command, and more.",
    )


class ReferenceSerializer(serializers.Serializer):
    file = serializers.FileField(max_length=200, help_text="Columns: case, finding, truth.")


class ReferenceChangeSerializer(serializers.Serializer):
    case = serializers.CharField(source="opinion.case.exam.source_id")
    finding = serializers.CharField(source="opinion.question.name")
    was = serializers.BooleanField()
    now = serializers.BooleanField(allow_null=True)


class ReferenceSetSerializer(StudySerializer):
    added = serializers.IntegerField(help_text="Answers for what had no reference yet.")
    replaced = ReferenceChangeSerializer(many=True, help_text="What they replaced is kept.")

    class Meta:
        model = Study
        fields = (*StudySerializer.Meta.fields, "added", "replaced")


class DisputesSerializer(serializers.Serializer):
    disputes = serializers.ListField(child=serializers.DictField())


class SettledSerializer(serializers.Serializer):
    present = serializers.ListField(child=Id(), help_text="Ids of disputes.")
    absent = serializers.ListField(child=Id())


class GradeFileSerializer(serializers.Serializer):
    file = serializers.FileField(max_length=200, help_text="As `agreement` or `mrmc` takes it.")
    analysis = serializers.ChoiceField(
        [AGREEMENT, *COVARIANCES, STANDALONE, PLAN],
        default=AGREEMENT,
        help_text="`delong` and `jackknife` compare treatments, as `mrmc` does. `standalone` is "
        "`mrmc --model`, and `plan` is the command of that name.",
    )
    model = serializers.CharField(max_length=150, default="")
    report = serializers.CharField(max_length=150, default="")
    covariance = serializers.ChoiceField(
        COVARIANCES, required=False, help_text="For `standalone` and `plan`."
    )
    endpoint = serializers.ChoiceField(
        [str(each) for each in Endpoint], required=False, help_text="AUC unless given."
    )
    threshold = serializers.FloatField(
        required=False, help_text="The lowest rating that calls a case positive."
    )
    model_threshold = serializers.FloatField(required=False)
    margin = serializers.FloatField(required=False, help_text="For non-inferiority.")
    readers = serializers.IntegerField(
        min_value=2, max_value=MAX_READERS, required=False, help_text="For `plan`, as are the rest."
    )
    effect = serializers.FloatField(min_value=-0.5, max_value=0.5, required=False)
    power = serializers.FloatField(min_value=0.5, max_value=1, required=False)
    groups = serializers.IntegerField(min_value=1, max_value=MAX_READERS, required=False)
    seconds = serializers.FloatField(min_value=0, max_value=3600, required=False)


class PostHocSerializer(serializers.Serializer):
    run = Id(required=False)
    model = Id(required=False, help_text="Any model, in place of `run`.")


class RatingsQuery(serializers.Serializer):
    comparison = serializers.RegexField(
        r"^(aid|model)$",
        default="",
        help_text="With `model`, the two treatments are the model and the readers.",
    )


@operation("get_results", SEE_STUDY_RESULTS, returns=ResultsSerializer)
def get_results(call: Call, study_id: int) -> Any:
    results = tables.current_results(find_study(call, study_id), call.user)
    return {"findings": [result.model_dump(mode="json") for result in results]}


@operation("download_study_report", SEE_STUDY_RESULTS, returns="application/zip")
def download_study_report(call: Call, study_id: int) -> HttpResponseBase:
    """The report as HTML, with its figures, tables and data."""
    return report_download(find_study(call, study_id), call.user)


@operation("export_for_mrmcaov", SEE_STUDY_RESULTS, query=RatingsQuery, returns="text/csv")
def export_for_mrmcaov(call: Call, study_id: int, number: int) -> HttpResponseBase:
    """One finding's ratings. `number` is its place among the results' findings, from 0."""
    return ratings_download(find_study(call, study_id), call.user, number, MRMCAOV, **call.query)


@operation("export_for_imrmc", SEE_STUDY_RESULTS, query=RatingsQuery, returns="text/plain")
def export_for_imrmc(call: Call, study_id: int, number: int) -> HttpResponseBase:
    """One finding's ratings. `number` is its place among the results' findings, from 0."""
    return ratings_download(find_study(call, study_id), call.user, number, IMRMC, **call.query)


@operation("export_grades", SEE_STUDY_RESULTS, returns="text/csv")
def export_grades(call: Call, study_id: int) -> HttpResponseBase:
    return exports.grades_download(find_study(call, study_id), call.user)


@operation(
    "upload_reference",
    SET_REFERENCES,
    body=ReferenceSerializer,
    returns=ReferenceSetSerializer,
    status=202,
)
def upload_reference(call: Call, study_id: int) -> Study:
    """Cases and findings that the file leaves out or empty keep their reference."""
    with on_disk(call.body["file"]) as path:
        changes = references.upload_reference(find_study(call, study_id), call.user, path)
    return _with_changes(find_study(call, study_id), changes)


@operation(
    "compare_post_hoc",
    SEE_STUDY_RESULTS,
    body=PostHocSerializer,
    returns=StudySerializer,
    status=202,
)
def compare_post_hoc(call: Call, study_id: int) -> Study:
    """Set another run, or a model from elsewhere, against a closed study's readers."""
    study = find_study(call, study_id)
    if len(call.body) != 1:
        raise serializers.ValidationError({"run": ["Give either `run` or `model`."]})
    if "run" in call.body:
        studies.compare_run(study, call.user, finished_run(call, call.body["run"]))
    else:
        model = get_object_or_404(models_of(call.dataset), pk=call.body["model"])
        studies.compare_model(study, call.user, model)
    return find_study(call, study_id)


@operation("list_disputes", SET_REFERENCES, returns=DisputesSerializer)
def list_disputes(call: Call, study_id: int) -> Any:
    """The cases and findings on which a closed study's readers were not unanimous."""
    disputes = [
        {
            "id": opinion.pk,
            "exam": opinion.case.exam_id,
            "finding": opinion.question.name,
            "answers": {str(grade.assignment.user): grade.answer for grade in grades},
            "reference": opinion.reference,
        }
        for opinion, grades, _ in references.disputes(find_study(call, study_id), call.user)
    ]
    return {"disputes": disputes}


@operation(
    "settle_disputes",
    SET_REFERENCES,
    body=SettledSerializer,
    returns=ReferenceSetSerializer,
    status=202,
)
def settle_disputes(call: Call, study_id: int) -> Study:
    """Puts these and the unanimous answers into the reference. Other disputes keep theirs."""
    if set(call.body["present"]) & set(call.body["absent"]):
        raise Refusal("A dispute cannot be both present and absent.")
    settled = dict.fromkeys(call.body["present"], True) | dict.fromkeys(call.body["absent"], False)
    changes = references.adjudicate(find_study(call, study_id), call.user, settled)
    return _with_changes(find_study(call, study_id), changes)


@operation(
    "analyse_grade_file",
    ANALYSE_GRADE_FILES,
    body=GradeFileSerializer,
    returns=JobSerializer,
    status=202,
)
def analyse_grade_file(call: Call) -> Job:
    """For grades that were collected elsewhere. The job's result holds the tables."""
    options = FileOptions.model_validate(call.body)
    return request_file_analysis(call.dataset, call.user, call.body["file"], options)


def _with_changes(study: Study, changes: references.Changes) -> Study:
    """For `ReferenceSetSerializer`."""
    vars(study).update(added=len(changes.added), replaced=changes.replaced)
    return study


routes = [
    *plans.routes,
    route("studies/<int:study_id>/results/", "results", get=get_results),
    route(
        f"studies/<int:study_id>/results/<int:number>/{MRMCAOV}", "mrmcaov", get=export_for_mrmcaov
    ),
    route(f"studies/<int:study_id>/results/<int:number>/{IMRMC}", "imrmc", get=export_for_imrmc),
    route("studies/<int:study_id>/report.zip", "study-report", get=download_study_report),
    route("studies/<int:study_id>/grades.csv", "grades", get=export_grades),
    route("studies/<int:study_id>/reference/", "reference", post=upload_reference),
    route("studies/<int:study_id>/disputes/", "disputes", get=list_disputes, post=settle_disputes),
    route("studies/<int:study_id>/post-hoc-runs/", "post-hoc", post=compare_post_hoc),
    route("grade-files/", "grade-files", post=analyse_grade_file),
]
