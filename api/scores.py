from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from api.jobs import JobSerializer
from api.operations import Call, operations_under, route
from catalog.importing import in_import_folder
from common.refusal import Refusal
from common.uploads import keep_uploads
from jobs.dispatch import send
from validation.scores import editing, exports, importing
from validation.scores.choices import Choices, Layout, Repeats, parse_columns, parse_thresholds
from validation.scores.findings import Scale
from validation.scores.lookup import models_of
from validation.scores.models import Model, ScoreImport, ScoreRejection
from validation.scores.permissions import MANAGE_MODELS, SEE_MODELS
from validation.scores.reading import findings_of

operation = operations_under("models")


class ModelFindingSerializer(serializers.Serializer):
    key = serializers.CharField(help_text="Its findings' keys, joined by +.")
    keys = serializers.ListField(child=serializers.CharField())
    name = serializers.CharField()
    scale = serializers.ChoiceField([each.value for each in Scale])
    threshold = serializers.FloatField(allow_null=True, help_text="The lowest positive score.")
    threshold_basis = serializers.CharField()
    columns = serializers.ListField(child=serializers.CharField())


class ListedModelSerializer(serializers.ModelSerializer):
    class Meta:
        model = Model
        fields: tuple[str, ...] = (
            "id",
            "name",
            "version",
            "notes",
            "is_simulated",
            "run",
            "created_at",
        )


class WholeModelSerializer(ListedModelSerializer):
    findings = serializers.SerializerMethodField()

    class Meta(ListedModelSerializer.Meta):
        fields = (*ListedModelSerializer.Meta.fields, "findings")

    @extend_schema_field(ModelFindingSerializer(many=True))
    def get_findings(self, model: Model) -> Any:
        return ModelFindingSerializer(findings_of(model), many=True).data


class ModelChangesSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=importing.LONGEST_NAME, required=False)
    version = serializers.CharField(
        max_length=importing.LONGEST_VERSION, allow_blank=True, required=False
    )
    notes = serializers.CharField(max_length=5000, allow_blank=True, required=False)
    thresholds = serializers.DictField(
        child=serializers.FloatField(allow_null=True), required=False, help_text="By finding's key."
    )


class ScoreImportSerializer(serializers.ModelSerializer):
    preview_job = JobSerializer(allow_null=True)
    job = JobSerializer(allow_null=True, help_text="Its result counts what was and was not scored.")

    class Meta:
        model = ScoreImport
        fields = ("id", "file_name", "preview_job", "job", "model")


class ScoreChoicesSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=importing.LONGEST_NAME)
    version = serializers.CharField(max_length=importing.LONGEST_VERSION, default="")
    notes = serializers.CharField(max_length=5000, default="")
    is_simulated = serializers.BooleanField(default=False)
    not_probabilities = serializers.BooleanField(default=False)
    column = serializers.ListField(
        child=serializers.CharField(),
        default=list,
        max_length=200,
        help_text="Each NAME=FINDING, NAME=FINDING+FINDING, or NAME= to leave it out.",
    )
    threshold = serializers.ListField(
        child=serializers.CharField(),
        default=list,
        max_length=200,
        help_text="Each NAME=VALUE, or one VALUE for all.",
    )
    id_column = serializers.CharField(default="")
    finding_column = serializers.CharField(default="")
    score_column = serializers.CharField(default="")
    repeats = serializers.ChoiceField([each.value for each in Repeats], default="unscored")
    encoding = serializers.CharField(default="", max_length=40)
    preview = serializers.BooleanField(default=False, help_text="Only show what would be read.")


class NewScoreImportSerializer(ScoreChoicesSerializer):
    file = serializers.FileField(max_length=200, required=False)
    entry = serializers.CharField(default="", help_text="Or a path inside the import folder.")


class ScoreRejectionSerializer(serializers.ModelSerializer):
    class Meta:
        model = ScoreRejection
        fields = ("id", "item", "cause")


@operation("list_models", SEE_MODELS, returns=ListedModelSerializer, paged=True)
def list_models(call: Call) -> Any:
    """Outside models and finished runs."""
    return models_of(call.dataset)


@operation("get_model", SEE_MODELS, returns=WholeModelSerializer)
def get_model(call: Call, model_id: int) -> Model:
    return _model(call, model_id)


@operation(
    "describe_model", MANAGE_MODELS, body=ModelChangesSerializer, returns=WholeModelSerializer
)
def describe_model(call: Call, model_id: int) -> Model:
    """Of an outside model. Its scores never change."""
    return editing.describe_model(_model(call, model_id), call.user, **call.body)


@operation("delete_model", MANAGE_MODELS)
def delete_model(call: Call, model_id: int) -> None:
    """An outside model that no validation or reader study uses."""
    editing.delete_model(_model(call, model_id), call.user)


@operation("list_unscored_exams", MANAGE_MODELS, returns="text/csv")
def list_unscored_exams(call: Call, model_id: int) -> HttpResponseBase:
    return exports.unscored_download(_model(call, model_id), call.user)


@operation("list_score_imports", MANAGE_MODELS, returns=ScoreImportSerializer, paged=True)
def list_score_imports(call: Call) -> Any:
    return call.dataset.score_imports.select_related("preview_job", "job")


@operation(
    "import_scores",
    MANAGE_MODELS,
    body=NewScoreImportSerializer,
    returns=ScoreImportSerializer,
    status=202,
)
def import_scores(call: Call) -> ScoreImport:
    """The options are those of the `scores` command. `model` is filled once the job is done."""
    file, entry = call.body.get("file"), call.body["entry"]
    if bool(file) == bool(entry):
        raise Refusal("Give either a file or an entry of the import folder.")
    choices = _choices(call.body)
    path = keep_uploads([file]) if file else in_import_folder(entry)
    return _read(call, importing.create_import(call.dataset, path), choices)


@operation("get_score_import", MANAGE_MODELS, returns=ScoreImportSerializer)
def get_score_import(call: Call, scores_id: int) -> ScoreImport:
    return _import(call, scores_id)


@operation(
    "read_scores_again",
    MANAGE_MODELS,
    body=ScoreChoicesSerializer,
    returns=ScoreImportSerializer,
    status=202,
)
def read_scores_again(call: Call, scores_id: int) -> ScoreImport:
    """Import or preview, with these choices, a table that has not become a model yet."""
    return _read(call, _import(call, scores_id), _choices(call.body))


@operation("discard_score_import", MANAGE_MODELS)
def discard_score_import(call: Call, scores_id: int) -> None:
    importing.discard_import(_import(call, scores_id))


@operation("list_score_rejections", MANAGE_MODELS, returns=ScoreRejectionSerializer, paged=True)
def list_score_rejections(call: Call, scores_id: int) -> Any:
    return _import(call, scores_id).rejections.all()


def _choices(body: dict[str, Any]) -> Choices:
    parts = {
        "layout": Layout.model_validate(body),
        "findings": parse_columns(body["column"]),
        "thresholds": parse_thresholds(body["threshold"]),
    }
    return Choices.model_validate(body | parts | importing.tidy_name(body["name"], body["version"]))


def _read(call: Call, source: ScoreImport, choices: Choices) -> ScoreImport:
    if call.body["preview"]:
        importing.request_preview(source, call.user, choices)
    else:
        send(importing.start_import(source, call.user, choices))
    return _import(call, source.pk)


def _model(call: Call, model_id: int) -> Model:
    return get_object_or_404(call.dataset.models, pk=model_id)


def _import(call: Call, scores_id: int) -> ScoreImport:
    return get_object_or_404(call.dataset.score_imports, pk=scores_id)


MODEL, IMPORT = "models/<int:model_id>/", "score-imports/<int:scores_id>/"
routes = [
    route("models/", "models", get=list_models),
    route(MODEL, "scoring-model", get=get_model, patch=describe_model, delete=delete_model),
    route(f"{MODEL}unscored.csv", "unscored-exams", get=list_unscored_exams),
    route("score-imports/", "score-imports", get=list_score_imports, post=import_scores),
    route(
        IMPORT,
        "score-import",
        get=get_score_import,
        put=read_scores_again,
        delete=discard_score_import,
    ),
    route(f"{IMPORT}rejections/", "score-rejections", get=list_score_rejections),
]
