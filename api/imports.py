from pathlib import Path
from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from api.jobs import JobSerializer
from api.operations import Call, operations_under, route
from catalog import importing, splitting, undoing
from catalog.dependants import blockers_of, dependants_in
from catalog.permissions import IMPORT_EXAMS, SPLIT_AGAIN
from common.refusal import Refusal
from common.uploads import keep_uploads
from corpus.formats.records import ReadOptions
from corpus.models import Import, Rejection, Sentence
from corpus.reading_arguments import parse_columns
from corpus.resplitting import lost_sentences, reports_to_split_again
from curation.models import LabelSet
from jobs.dispatch import send
from jobs.models import Job

operation = operations_under("imports")


class ImportSerializer(serializers.ModelSerializer):
    state = serializers.CharField(help_text="preview, undoing, undone, or its job's state.")
    used_by = serializers.SerializerMethodField(help_text="The first thing that blocks an undo.")
    keep_non_chest = serializers.BooleanField(source="keeps_non_chest")
    preview_job = JobSerializer(allow_null=True)
    job = JobSerializer(allow_null=True)
    undo_job = JobSerializer(allow_null=True)

    class Meta:
        model = Import
        fields = (
            "id",
            "name",
            "state",
            "options",
            "keep_non_chest",
            "used_by",
            "preview_job",
            "job",
            "undo_job",
        )

    def get_used_by(self, source: Import) -> str:
        if "dependants" not in self.context:
            self.context["dependants"] = dependants_in(source.dataset)
        return next(iter(blockers_of(source, self.context["dependants"])), "")


class FilesSerializer(serializers.Serializer):
    files = serializers.ListField(child=serializers.FileField(max_length=200), default=list)
    entry = serializers.CharField(default="", help_text="Or a path inside the import folder.")


class ReadingSerializer(serializers.Serializer):
    column = serializers.ListField(
        child=serializers.CharField(), default=list, max_length=100, help_text="Each FIELD=NAME."
    )
    label_column = serializers.ListField(
        child=serializers.CharField(allow_blank=True), required=False, max_length=200
    )
    attribute = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        max_length=200,
        help_text="The columns to keep with each exam. By default they are found.",
    )
    keep_missing_images = serializers.BooleanField(
        default=False, help_text="Take ChestX-ray14's rows whose images are missing too."
    )
    date_order = serializers.ChoiceField(["dmy", "mdy"], default="")
    encoding = serializers.CharField(default="", max_length=40, help_text="Of text files.")
    keep_non_chest = serializers.BooleanField(
        default=False, help_text="Use images whose headers name another body part."
    )
    split = serializers.ChoiceField(["80-10-10", "70-10-20"], default="")
    blank = serializers.ChoiceField(["absent", "masked"], default="")
    uncertain = serializers.ChoiceField(LabelSet.Uncertain.values, default="present")
    cohort = serializers.ChoiceField(LabelSet.Cohort.values, default="all")


class NewImportSerializer(FilesSerializer, ReadingSerializer):
    preview = serializers.BooleanField(default=False, help_text="Only show what would be read.")


class RejectionSerializer(serializers.ModelSerializer):
    class Meta:
        model = Rejection
        fields = ("id", "item", "cause")


class SplittingSerializer(serializers.Serializer):
    reports = serializers.IntegerField(help_text="How many an earlier splitter has cut.")


class LostSentenceSerializer(serializers.ModelSerializer):
    class Meta:
        model = Sentence
        fields = ("id", "text")


def given_path(call: Call) -> Path:
    if bool(call.body["files"]) == bool(call.body["entry"]):
        raise Refusal("Give either files or an entry of the import folder.")
    files = call.body["files"]
    return keep_uploads(files) if files else importing.in_import_folder(call.body["entry"])


def _options(body: dict[str, Any]) -> tuple[ReadOptions, dict[str, str]]:
    reading = ReadOptions(
        date_order=body["date_order"],
        columns=parse_columns(body["column"]),
        label_columns=body.get("label_column"),
        attribute_columns=body.get("attribute"),
        keep_missing_images=body["keep_missing_images"],
        blank=body["blank"],
        split=body["split"],
        encoding=body["encoding"],
    )
    return reading, {name: body[name] for name in ("uncertain", "cohort")}


@operation("list_imports", IMPORT_EXAMS, returns=ImportSerializer, paged=True)
def list_imports(call: Call) -> Any:
    return call.dataset.imports.select_related("preview_job", "job", "undo_job")


@operation(
    "create_import", IMPORT_EXAMS, body=NewImportSerializer, returns=ImportSerializer, status=202
)
def create_import(call: Call) -> Import:
    """The options are those of the `ingest` command."""
    reading, labels = _options(call.body)
    keep = call.body["keep_non_chest"]
    source = importing.create_import(call.dataset, [given_path(call)], reading, keep, **labels)
    if call.body["preview"]:
        importing.request_preview(source, call.user, reading, keep, **labels)
    else:
        send(importing.start_import(source, call.user)[0])
    return _import(call, source.pk)


@operation("get_import", IMPORT_EXAMS, returns=ImportSerializer)
def get_import(call: Call, import_id: int) -> Import:
    return _import(call, import_id)


@operation(
    "preview_import", IMPORT_EXAMS, body=ReadingSerializer, returns=ImportSerializer, status=202
)
def preview_import(call: Call, import_id: int) -> Import:
    """Again, with these options in place of the earlier ones."""
    reading, labels = _options(call.body)
    keep = call.body["keep_non_chest"]
    importing.request_preview(_import(call, import_id), call.user, reading, keep, **labels)
    return _import(call, import_id)


@operation("start_import", IMPORT_EXAMS, returns=ImportSerializer, status=202)
def start_import(call: Call, import_id: int) -> Import:
    """As it was last previewed."""
    send(importing.start_import(_import(call, import_id), call.user)[0])
    return _import(call, import_id)


@operation("discard_import", IMPORT_EXAMS)
def discard_import(call: Call, import_id: int) -> None:
    """One that has only been previewed."""
    importing.discard_import(_import(call, import_id))


@operation("undo_import", IMPORT_EXAMS, returns=ImportSerializer, status=202)
def undo_import(call: Call, import_id: int) -> Import:
    undoing.request_undo(_import(call, import_id), call.user)
    return _import(call, import_id)


@operation("list_rejections", IMPORT_EXAMS, returns=RejectionSerializer, paged=True)
def list_rejections(call: Call, import_id: int) -> Any:
    return _import(call, import_id).rejections.all()


@operation("count_reports_to_split", SPLIT_AGAIN, returns=SplittingSerializer)
def count_reports_to_split(call: Call) -> dict[str, int]:
    """Above 0 after an upgrade that cuts reports into sentences differently."""
    return {"reports": reports_to_split_again(call.dataset)}


@operation("split_reports_again", SPLIT_AGAIN, returns=JobSerializer, status=202)
def split_reports_again(call: Call) -> Job:
    """Tags stay on the sentences that do not change."""
    return send(splitting.splitting_job(call.dataset, call.user))


@operation("list_lost_sentences", SPLIT_AGAIN, returns=LostSentenceSerializer, paged=True)
def list_lost_sentences(call: Call) -> Any:
    """Those that someone has tagged, and that no current report has."""
    return lost_sentences(call.dataset)


def _import(call: Call, import_id: int) -> Import:
    return get_object_or_404(call.dataset.imports, pk=import_id)


routes = [
    route("imports/", "imports", get=list_imports, post=create_import),
    route("imports/<int:import_id>/", "import", get=get_import, delete=discard_import),
    route("imports/<int:import_id>/preview/", "preview-import", post=preview_import),
    route("imports/<int:import_id>/start/", "start-import", post=start_import),
    route("imports/<int:import_id>/undo/", "undo-import", post=undo_import),
    route("imports/<int:import_id>/rejections/", "rejections", get=list_rejections),
    route(
        "reports/split-again/", "split-again", get=count_reports_to_split, post=split_reports_again
    ),
    route("reports/lost-sentences/", "lost-sentences", get=list_lost_sentences),
]
