import dataclasses
from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from api.imports import FilesSerializer, given_path
from api.jobs import JobSerializer
from api.operations import Call, Id, operations_under, route
from common.refusal import Refusal
from jobs.dispatch import send
from jobs.models import Job, Queue
from ml.presets import PRESETS
from training import runs
from training.blinding import SHAPING_SPLITS, require_visible_model
from training.changes import Changes, what_moved
from training.comparison import Comparison, compare_runs
from training.estimates import Estimate, estimate_run
from training.heat_maps import exam_to_explain, heat_map_job
from training.model_cards import model_download
from training.models import Run
from training.new_exams import request_scores
from training.permissions import (
    ESTIMATE_RUNS,
    MANAGE_RUNS,
    REFIT_RUNS,
    SCORE_NEW_EXAMS,
    SEE_HEAT_MAPS,
    SEE_RUNS,
    SEE_SUSPECT_LABELS,
    SEE_TEST_RESULTS,
)
from training.refits import request_refit
from training.suspects import Suspects, suspect_labels

operation = operations_under("runs")


class PresetsSerializer(serializers.Serializer):
    presets = serializers.DictField(help_text="By name: a summary, and every setting.")


class RunSerializer(serializers.ModelSerializer):
    job = JobSerializer()
    summary = serializers.SerializerMethodField(
        help_text="Null while you are a reader in an open study. Where a preset keeps several "
        "checkpoints, `results.summary_epochs` says which one each figure is from."
    )

    class Meta:
        model = Run
        fields: tuple[str, ...] = (
            "id",
            "label_set",
            "cohort",
            "refit_of",
            "preset",
            "overrides",
            "device",
            "job",
            "summary",
        )

    def get_summary(self, run: Run) -> dict[str, float | None] | None:
        return None if self.context["call"].withheld else run.summary


class WholeRunSerializer(RunSerializer):
    settings = serializers.DictField(source="recipe_settings")
    history = serializers.SerializerMethodField(help_text="By epoch.")
    results = serializers.SerializerMethodField(help_text="On the test split, once it is done.")

    class Meta(RunSerializer.Meta):
        fields = (*RunSerializer.Meta.fields, "settings", "history", "results")

    def get_history(self, run: Run) -> list[dict[str, Any]] | None:
        return run.history if self.context["call"].withheld.isdisjoint(SHAPING_SPLITS) else None

    def get_results(self, run: Run) -> dict[str, Any] | None:
        shown = run.is_finished and not self.context["call"].withheld
        return run.results.to_json() if shown else None


class NewRunSerializer(serializers.Serializer):
    label_set = Id()
    cohort = Id(default=None, allow_null=True, help_text="It narrows all three splits.")
    preset = serializers.ChoiceField(list(PRESETS))
    overrides = serializers.DictField(child=serializers.CharField(max_length=500), default=dict)
    queue = serializers.ChoiceField(Queue.values, default=Queue.GPU.value)


class TriedEncoderSerializer(serializers.Serializer):
    parameters = serializers.IntegerField()
    seconds_per_image = serializers.FloatField()
    device = serializers.CharField(help_text="Of the web server, which the time is for.")


class RunEstimateSerializer(serializers.Serializer):
    exams = serializers.IntegerField()
    images = serializers.IntegerField()
    images_to_prepare = serializers.IntegerField(help_text="Those that are not cached.")
    seconds = serializers.FloatField(allow_null=True)
    is_longest = serializers.BooleanField(help_text="An early stop may end it sooner.")
    disk_bytes = serializers.IntegerField(allow_null=True)
    free_bytes = serializers.IntegerField()
    encoder = TriedEncoderSerializer(allow_null=True, help_text="Null if it was still loading.")


class RefitSerializer(serializers.Serializer):
    label_set = Id(default=None, allow_null=True, help_text="By default, the latest labels.")


class FindingChangeSerializer(serializers.Serializer):
    name = serializers.CharField()
    gained = serializers.IntegerField(help_text="Positive labels, on exams that both runs had.")
    lost = serializers.IntegerField()
    training_before = serializers.IntegerField(allow_null=True)
    training_after = serializers.IntegerField()
    auc_before = serializers.FloatField(source="auc.second", allow_null=True)
    auc_after = serializers.FloatField(source="auc.first", allow_null=True)
    direction = serializers.CharField(help_text="better or worse if beyond chance, or else empty.")
    ci_low = serializers.FloatField(source="auc.low", allow_null=True, help_text="Of the change.")
    ci_high = serializers.FloatField(source="auc.high", allow_null=True)


class MovedExamSerializer(serializers.Serializer):
    exam = serializers.IntegerField(source="exam_id")
    finding = serializers.CharField()
    before = serializers.FloatField()
    after = serializers.FloatField()


class RunChangesSerializer(serializers.Serializer):
    exams_added = serializers.IntegerField()
    exams_dropped = serializers.IntegerField()
    labels_changed = serializers.IntegerField()
    test_exams = serializers.IntegerField()
    auc_before = serializers.FloatField(allow_null=True)
    auc_after = serializers.FloatField(allow_null=True)
    findings = FindingChangeSerializer(many=True)
    moved_exams = MovedExamSerializer(many=True)


class SuspectLabelSerializer(serializers.Serializer):
    exam = serializers.IntegerField(source="exam_id")
    key = serializers.CharField()
    finding = serializers.CharField()
    is_present = serializers.BooleanField(help_text="What the label says.")
    probability = serializers.FloatField()


class SuspectLabelsSerializer(serializers.Serializer):
    out_of_fold = serializers.BooleanField(help_text="False if the model trained on these labels.")
    labels = SuspectLabelSerializer(many=True)


class ComparisonSerializer(serializers.Serializer):
    exams = serializers.IntegerField()
    findings = serializers.SerializerMethodField()

    def get_findings(self, comparison: Comparison) -> list[dict[str, Any]]:
        return [dataclasses.asdict(finding) for finding in comparison.findings]


@operation("list_presets", returns=PresetsSerializer)
def list_presets(call: Call) -> Any:
    described = {
        name: {"summary": summary, "settings": dataclasses.asdict(recipe)}
        for name, (summary, recipe) in PRESETS.items()
    }
    return {"presets": described}


@operation("list_runs", MANAGE_RUNS, returns=RunSerializer, paged=True)
def list_runs(call: Call) -> Any:
    return call.dataset.runs.select_related("job")


@operation("launch_run", MANAGE_RUNS, body=NewRunSerializer, returns=RunSerializer, status=202)
def launch_run(call: Call) -> Run:
    """Cancel or resume it through its job.

    If you have an identical run that is waiting or training, you get that one.
    """
    run = runs.start(_checked_request(call)).run
    send(run.job)
    return run


@operation("estimate_run", ESTIMATE_RUNS, body=NewRunSerializer, returns=RunEstimateSerializer)
def estimate(call: Call) -> Estimate:
    """Checks the settings and tries the encoder, as a launch does, and launches nothing."""
    return estimate_run(_checked_request(call))


def _checked_request(call: Call) -> runs.RunRequest:
    body = call.body
    label_set = get_object_or_404(call.dataset.label_sets, pk=body["label_set"])
    cohort = None
    if body["cohort"] is not None:
        cohort = get_object_or_404(call.dataset.cohorts, pk=body["cohort"])
    return runs.checked_request(
        label_set, call.user, body["preset"], body["overrides"], body["queue"], cohort
    )


@operation("refit_run", REFIT_RUNS, body=RefitSerializer, returns=JobSerializer, status=202)
def refit_run(call: Call, run_id: int) -> Job:
    """Builds newer labels if need be, then launches the recipe. The result names the `run`."""
    run, label_set = finished_run(call, run_id), None
    if call.body["label_set"] is not None:
        label_set = get_object_or_404(call.dataset.label_sets, pk=call.body["label_set"])
    return request_refit(run, call.user, label_set)


@operation("get_run_changes", SEE_TEST_RESULTS, returns=RunChangesSerializer)
def get_run_changes(call: Call, run_id: int) -> Changes:
    """What moved in a refit. Both runs' AUCs are by the new labels, on the same test exams."""
    run = finished_run(call, run_id)
    if run.refit_of is None:
        raise Refusal(f"{run} is not a refit, or the run before it has been deleted.")
    return what_moved(run, run.refit_of)


@operation("list_suspect_labels", SEE_SUSPECT_LABELS, returns=SuspectLabelsSerializer)
def list_suspect_labels(call: Call, run_id: int) -> Suspects:
    """The training labels that the model doubts most."""
    require_visible_model(call.user, call.dataset)
    return suspect_labels(finished_run(call, run_id))


@operation("get_run", SEE_RUNS, returns=WholeRunSerializer)
def get_run(call: Call, run_id: int) -> Run:
    return get_object_or_404(call.dataset.runs.select_related("job"), pk=run_id)


@operation("delete_run", MANAGE_RUNS)
def delete_run(call: Call, run_id: int) -> None:
    """With its files, heat maps and scored uploads. It must have ended, and be in no study."""
    if not runs.was_deleted(call.dataset, run_id):
        runs.delete_run(get_object_or_404(call.dataset.runs, pk=run_id), call.user)


@operation("download_run", SEE_TEST_RESULTS, returns="application/zip")
def download_run(call: Call, run_id: int) -> HttpResponseBase:
    """Weights, preprocessing, results and a model card."""
    return model_download(finished_run(call, run_id), call.user)


@operation("compare_with_run", SEE_TEST_RESULTS, returns=ComparisonSerializer)
def compare_with_run(call: Call, run_id: int, other_id: int) -> Comparison:
    """DeLong's paired test for each finding, on the test exams that both scored."""
    return compare_runs(finished_run(call, run_id), finished_run(call, other_id))


@operation("score_exams", SCORE_NEW_EXAMS, body=FilesSerializer, returns=JobSerializer, status=202)
def score_exams(call: Call, run_id: int) -> Job:
    """Anything that an import takes. The job's result holds the `predictions`."""
    return request_scores(finished_run(call, run_id), call.user, given_path(call))


@operation("draw_heat_maps", SEE_HEAT_MAPS, returns=JobSerializer, status=202)
def draw_heat_maps(call: Call, run_id: int, exam_id: int) -> Job:
    """The job's result holds each finding's probability, and a map for each view."""
    run = finished_run(call, run_id)
    exam = exam_to_explain(run, exam_id, call.user)
    job = heat_map_job(run, exam, call.user, after_failure=True)
    if job is None:
        raise Refusal("This exam has no frontal image.")
    return job


def finished_run(call: Call, run_id: int) -> Run:
    run = get_object_or_404(call.dataset.runs, pk=run_id)
    if not run.is_finished:
        raise Refusal(f"{run} has not finished training.")
    return run


routes = [
    route("runs/", "runs", get=list_runs, post=launch_run),
    route("runs/<int:run_id>/", "run", get=get_run, delete=delete_run),
    route("runs/estimate/", "run-estimate", post=estimate),
    route("runs/<int:run_id>/refit/", "refit-run", post=refit_run),
    route("runs/<int:run_id>/changes/", "run-changes", get=get_run_changes),
    route("runs/<int:run_id>/suspects/", "suspects", get=list_suspect_labels),
    route("runs/<int:run_id>/model.zip", "model", get=download_run),
    route("runs/<int:run_id>/comparisons/<int:other_id>/", "comparison", get=compare_with_run),
    route("runs/<int:run_id>/exams/<int:exam_id>/heat-maps/", "heat-maps", post=draw_heat_maps),
    route("runs/<int:run_id>/predictions/", "predictions", post=score_exams),
]
