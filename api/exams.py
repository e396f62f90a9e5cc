from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from accounts.audit import audit
from api.jobs import JobSerializer
from api.operations import Call, PageQuery, operations_under, route
from catalog import removal
from catalog.exam_search import HAVING, ExamFilter, find_exams
from catalog.permissions import REMOVE_PATIENTS, SEE_EXAMS, SORT_IMAGES, TAKE_IN_IMAGES
from catalog.sorting import set_aside_images, set_views, shared_images, take_in, visible_images
from corpus.embargoes import visible_exams
from corpus.images import image_response
from corpus.models import Exam, Image, Removal, Report, Split
from corpus.removed import lift_removal
from corpus.report_history import report_status, versions_of
from curation.labels.naming import current_label_set
from curation.labels.provenance import OpenLabelSet
from curation.tagging.attributes import CHOICES
from jobs.models import Job
from training.blinding import model_is_visible
from training.scoring import stored_predictions

operation = operations_under("exams")


class ImageSerializer(serializers.ModelSerializer):
    projection = serializers.CharField(
        source="frontal_projection", allow_blank=True, required=False
    )
    is_shared = serializers.SerializerMethodField(help_text="Another patient has the same pixels.")

    class Meta:
        model = Image
        fields = (
            "id",
            "view",
            "projection",
            "width",
            "height",
            "is_shared",
            "has_burned_in_text",
            "rendition",
            "set_aside",
            "exam",
        )

    def get_is_shared(self, image: Image) -> bool:
        call = self.context["call"]
        if image.is_shared and call.withheld:
            return shared_images(call.user, call.dataset).filter(pk=image.pk).exists()
        return image.is_shared


class ReportSerializer(serializers.ModelSerializer):
    class Meta:
        model = Report
        fields = ("id", "text", "is_current", "status", "issued")


class ExamSerializer(serializers.ModelSerializer):
    exam_id = serializers.CharField(source="source_id", help_text="As the source has it.")
    patient = serializers.CharField(source="patient.pseudonym")
    split = serializers.CharField(source="patient.split")
    accession = serializers.CharField(allow_blank=True, help_text="If that is not its exam id.")
    attributes = serializers.DictField(source="attribute_pairs", child=serializers.CharField())
    images = ImageSerializer(many=True, source="images_best_first")

    class Meta:
        model = Exam
        fields: tuple[str, ...] = (
            "id",
            "exam_id",
            "patient",
            "split",
            "age",
            "sex",
            "date",
            "accession",
            "attributes",
            "images",
        )


class WholeExamSerializer(ExamSerializer):
    reports = serializers.SerializerMethodField()
    report_status = serializers.SerializerMethodField(
        help_text="Such as final or withdrawn. Empty if the source states none."
    )
    labels = serializers.SerializerMethodField(help_text="In the current set; -1 is masked.")
    predictions = serializers.SerializerMethodField(help_text="By the newest run, if it has any.")

    class Meta(ExamSerializer.Meta):
        fields = (*ExamSerializer.Meta.fields, "reports", "report_status", "labels", "predictions")

    @extend_schema_field(ReportSerializer(many=True))
    def get_reports(self, exam: Exam) -> Any:
        return ReportSerializer(versions_of(exam), many=True).data

    def get_report_status(self, exam: Exam) -> str:
        return report_status(exam)

    def get_labels(self, exam: Exam) -> dict[str, int]:
        if (label_set := current_label_set(exam.dataset)) is None:
            return {}
        opened = OpenLabelSet(label_set)
        return {opened.names[key]: label for key, label in opened.labels(exam.pk).items()}

    def get_predictions(self, exam: Exam) -> dict[str, float]:
        run = exam.dataset.runs.filter(job__state=Job.State.DONE).first()
        if run is None or not model_is_visible(self.context["call"].user, exam.dataset):
            return {}
        return stored_predictions(run, exam.pk)


class ExamQuery(PageQuery):
    search = serializers.CharField(default="", max_length=200, help_text="Words, or an exam id.")
    finding = serializers.CharField(
        default="", help_text="A key; positive in the current label set."
    )
    side = serializers.ChoiceField(CHOICES["side"], default="", help_text="Of that finding.")
    size = serializers.ChoiceField(CHOICES["size"], default="", help_text="Of that finding.")
    change = serializers.ChoiceField(CHOICES["change"], default="", help_text="Of that finding.")
    view = serializers.ChoiceField(list(HAVING), default="")
    split = serializers.ChoiceField(Split.values, default="")
    cohort = serializers.ChoiceField(["adult-pa"], default="")


class ViewSerializer(serializers.Serializer):
    view = serializers.ChoiceField(Image.View.values)


class RemovalSerializer(serializers.ModelSerializer):
    job = JobSerializer()
    lifted_at = serializers.DateTimeField(
        allow_null=True, help_text="Until then, imports skip this patient."
    )

    class Meta:
        model = Removal
        fields = ("id", "job", "lifted_at")


@operation("list_exams", SEE_EXAMS, query=ExamQuery, returns=ExamSerializer, paged=True)
def list_exams(call: Call) -> Any:
    wanted = ExamFilter(*(call.query[name] for name in ExamFilter._fields))
    return find_exams(call.user, call.dataset, wanted, call.query["after"], call.query["limit"] + 1)


@operation("get_exam", SEE_EXAMS, returns=WholeExamSerializer)
def get_exam(call: Call, exam_id: int) -> Exam:
    exam = get_object_or_404(visible_exams(call.user, call.dataset), pk=exam_id)
    audit(call.user, call.dataset, "exam viewed", exam=exam.pk)
    return exam


@operation("remove_patient", REMOVE_PATIENTS, returns=JobSerializer, status=202)
def remove_patient(call: Call, exam_id: int) -> Job:
    """The exam's patient, with all their exams, for good. The result says what had used them."""
    return removal.request_removal(
        get_object_or_404(call.dataset.exams, pk=exam_id).patient, call.user
    )


@operation("list_removals", REMOVE_PATIENTS, returns=RemovalSerializer, paged=True)
def list_removals(call: Call) -> Any:
    return call.dataset.removals.select_related("job")


@operation("lift_removal", REMOVE_PATIENTS, returns=RemovalSerializer)
def lift(call: Call, job_id: int) -> Removal:
    """Named by the job that removed the patient. Later imports take them in again."""
    lift_removal(get_object_or_404(call.dataset.removals, job=job_id), call.user)
    return call.dataset.removals.get(job=job_id)


@operation("list_set_aside_images", TAKE_IN_IMAGES, returns=ImageSerializer, paged=True)
def list_set_aside_images(call: Call) -> Any:
    """Those whose headers name another body part than the chest."""
    return set_aside_images(call.dataset)


@operation("take_in_image", TAKE_IN_IMAGES, returns=ImageSerializer)
def take_in_image(call: Call, image_id: int) -> Image:
    """One that was set aside, but does show a chest."""
    take_in(call.dataset, call.user, [_image(call, image_id).pk])
    return _image(call, image_id)


@operation("set_view", SORT_IMAGES, body=ViewSerializer, returns=ImageSerializer)
def set_view(call: Call, image_id: int) -> Image:
    set_views(call.dataset, call.user, {_image(call, image_id).pk: call.body["view"]})
    return _image(call, image_id)


@operation("get_preview", SEE_EXAMS, returns="image/jpeg")
def get_preview(call: Call, image_id: int) -> HttpResponse:
    return image_response(_image(call, image_id), "preview")


def _image(call: Call, image_id: int) -> Image:
    return get_object_or_404(visible_images(call.user, call.dataset), pk=image_id)


routes = [
    route("exams/", "exams", get=list_exams),
    route("exams/<int:exam_id>/", "exam", get=get_exam),
    route("exams/<int:exam_id>/patient/", "patient", delete=remove_patient),
    route("removals/", "removals", get=list_removals),
    route("removals/<int:job_id>/lift/", "lift-removal", post=lift),
    route("images/set-aside/", "set-aside", get=list_set_aside_images),
    route("images/<int:image_id>/take-in/", "take-in", post=take_in_image),
    route("images/<int:image_id>/view/", "view", put=set_view),
    route("images/<int:image_id>/preview.jpg", "preview", get=get_preview),
]
