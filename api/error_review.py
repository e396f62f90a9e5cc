import uuid
from dataclasses import dataclass
from typing import Any

from django.http import HttpResponseBase
from rest_framework import serializers

from api.checks import EstimateSerializer
from api.operations import Call, operations_under, route
from api.tagging import KeySerializer
from common.bulk import Among
from validation.error_review import lookup
from validation.error_review.calls import calls_in_cell
from validation.error_review.exports import marks_download
from validation.error_review.marking import GivenMark, marked_calls, save_mark
from validation.error_review.models import Answer, ErrorMark
from validation.error_review.outcomes import FindingReview, review_of
from validation.error_review.permissions import EXPORT_ERROR_MARKS, REVIEW_ERRORS

operation = operations_under("error-review")


@dataclass
class RankedCall:
    pk: int
    exam: int
    exam_id: str
    score: float


class RankedCallSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="pk", help_text="Its rank in the cell, from 1.")
    exam = serializers.IntegerField()
    exam_id = serializers.CharField(help_text="As in the source.")
    score = serializers.FloatField()


class GivenErrorMarkSerializer(KeySerializer):
    exam = serializers.IntegerField(min_value=1, max_value=2**53 - 1)
    finding = serializers.CharField(help_text="The key of the model's finding.")
    answer = serializers.ChoiceField(
        Answer.values,
        help_text="Where the model and the label agree, both-right takes the place of model-wrong. "
        "none takes your mark back.",
    )


class ErrorMarkSerializer(serializers.ModelSerializer):
    reviewer = serializers.CharField(source="user.username")

    class Meta:
        model = ErrorMark
        fields = ("id", "key", "exam", "finding", "cell", "answer", "reviewer", "created_at")


class ReviewTallySerializer(serializers.Serializer):
    reviewed = serializers.IntegerField()
    label_right = serializers.IntegerField()
    label_wrong = serializers.IntegerField()
    cannot_tell = serializers.IntegerField()
    disputed = serializers.IntegerField()


class CellReviewSerializer(ReviewTallySerializer):
    cell = serializers.CharField()
    exams = serializers.IntegerField()


class ReviewedFiguresSerializer(serializers.Serializer):
    exams = serializers.IntegerField()
    positives = serializers.IntegerField()
    auc = EstimateSerializer(allow_null=True)
    true_positives = serializers.IntegerField(source="point.true_positives")
    false_positives = serializers.IntegerField(source="point.false_positives")
    false_negatives = serializers.IntegerField(source="point.false_negatives")
    true_negatives = serializers.IntegerField(source="point.true_negatives")
    sensitivity = EstimateSerializer(source="point.sensitivity", allow_null=True)
    specificity = EstimateSerializer(source="point.specificity", allow_null=True)
    ppv = EstimateSerializer(source="point.ppv", allow_null=True)
    npv = EstimateSerializer(source="point.npv", allow_null=True)


class FindingReviewSerializer(serializers.Serializer):
    total = ReviewTallySerializer()
    cells = CellReviewSerializer(many=True)
    original = ReviewedFiguresSerializer()
    reviewed = ReviewedFiguresSerializer()
    warning = serializers.CharField(help_text="Show it wherever you show the reviewed figures.")


@operation("get_error_review", REVIEW_ERRORS, returns=FindingReviewSerializer)
def get_error_review(call: Call, validation_id: int, key: str) -> FindingReview:
    """A finding's figures as they were, and with the labels that reviewers found wrong turned."""
    validation = lookup.finished_validation(call.dataset, validation_id, key)
    return review_of(validation, key, marked_calls(validation, key).values())


@operation("list_exams_in_cell", REVIEW_ERRORS, returns=RankedCallSerializer, paged=True)
def list_exams_in_cell(call: Call, validation_id: int, key: str, cell: str) -> list[RankedCall]:
    """The surest first. A cell is named like false-positive or true-negative."""
    validation = lookup.finished_validation(call.dataset, validation_id, key)
    start, most = call.query["after"], call.query["limit"] + 1
    listed, _ = calls_in_cell(validation, key, lookup.cell_named(cell), start, most)
    exams = call.dataset.exams.filter(Among("pk", [each.exam_id for each in listed]))
    names = dict(exams.values_list("pk", "source_id"))
    return [
        RankedCall(rank, each.exam_id, names[each.exam_id], each.score)
        for rank, each in enumerate(listed, start + 1)
    ]


@operation("list_error_marks", REVIEW_ERRORS, returns=ErrorMarkSerializer, paged=True)
def list_error_marks(call: Call, validation_id: int) -> Any:
    """Every mark that was given. A person's newest on an exam and finding counts."""
    validation = lookup.finished_validation(call.dataset, validation_id)
    return validation.error_marks.select_related("user")


@operation(
    "mark_error",
    REVIEW_ERRORS,
    body=GivenErrorMarkSerializer,
    returns=ErrorMarkSerializer,
    status=201,
)
def mark_error(call: Call, validation_id: int) -> ErrorMark:
    validation = lookup.finished_validation(call.dataset, validation_id)
    return save_mark(validation, call.user, _given(call))


@operation("export_error_marks", EXPORT_ERROR_MARKS, returns="text/csv")
def export_error_marks(call: Call, validation_id: int) -> HttpResponseBase:
    return marks_download(lookup.finished_validation(call.dataset, validation_id), call.user)


@operation("list_suspect_marks", REVIEW_ERRORS, returns=ErrorMarkSerializer, paged=True)
def list_suspect_marks(call: Call, run_id: int) -> Any:
    """Every mark that was given to a run's suspect labels."""
    return lookup.finished_run(call.dataset, run_id).error_marks.select_related("user")


@operation(
    "mark_suspect_label",
    REVIEW_ERRORS,
    body=GivenErrorMarkSerializer,
    returns=ErrorMarkSerializer,
    status=201,
)
def mark_suspect_label(call: Call, run_id: int) -> ErrorMark:
    return save_mark(lookup.finished_run(call.dataset, run_id), call.user, _given(call))


def _given(call: Call) -> GivenMark:
    return GivenMark.model_validate({"key": uuid.uuid4()} | call.body)


VALIDATION = "validations/<int:validation_id>/"
routes = [
    route(f"{VALIDATION}errors/<str:key>/", "error-review", get=get_error_review),
    route(f"{VALIDATION}errors/<str:key>/<str:cell>/", "cell-exams", get=list_exams_in_cell),
    route(f"{VALIDATION}error-marks/", "error-marks", get=list_error_marks, post=mark_error),
    route(f"{VALIDATION}error-marks.csv", "export-error-marks", get=export_error_marks),
    route(
        "runs/<int:run_id>/suspects/marks/",
        "suspect-marks",
        get=list_suspect_marks,
        post=mark_suspect_label,
    ),
]
