from typing import Any

from django.db.models import Q
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from accounts.access import roles_of
from accounts.models import Role
from api.operations import Call, PageQuery, operations_under, route
from curation.labels.label_sets import BUILD
from curation.refresh_requests import REFRESH
from jobs import dispatch
from jobs.models import Job, heartbeat_stopped
from jobs.permissions import MANAGE_JOBS, WATCH_JOBS
from jobs.registry import KINDS
from training.heat_maps import EXPLAIN, shows_visible_heat_maps

WITHHELD_ERROR = "The cause is withheld while you are a reader in an open study."
operation = operations_under("jobs")


class JobSerializer(serializers.ModelSerializer):
    """While you are a reader in an open study, it leaves out all that could tell of the cases."""

    result = serializers.SerializerMethodField(
        help_text="Filled once it is done. Null while you are a reader in an open study."
    )
    waiting_for = serializers.SerializerMethodField()

    class Meta:
        model = Job
        fields = (
            "id",
            "kind",
            "title",
            "queue",
            "state",
            "progress",
            "step",
            "waiting_for",
            "result",
            "error",
            "created_at",
            "started_at",
            "finished_at",
        )

    def to_representation(self, job: Job) -> dict[str, Any]:
        shown = super().to_representation(job)
        if job.is_silent:
            # Programs know five states, and this job does wait for a worker.
            shown["state"] = Job.State.QUEUED.value
        if self.context["call"].withheld:
            shown.update(progress=None, step="", started_at=None, finished_at=None)
            shown["error"] = WITHHELD_ERROR if job.state == Job.State.FAILED else ""
        return shown

    def get_result(self, job: Job) -> dict[str, Any] | None:
        call = self.context["call"]
        if call.withheld and not shows_visible_heat_maps(job, call.user):
            return None
        shape = KINDS[job.kind].result if job.kind in KINDS else None
        if shape and (result := job.result_as(shape)):
            return result.model_dump(mode="json")
        return job.result

    def get_waiting_for(self, job: Job) -> str:
        return job.waiting_for if job.is_waiting else ""


class JobQuery(PageQuery):
    state = serializers.ChoiceField(Job.State.values, required=False)
    kind = serializers.CharField(required=False)


@operation("list_jobs", MANAGE_JOBS, query=JobQuery, returns=JobSerializer, paged=True)
def list_jobs(call: Call) -> Any:
    jobs = call.dataset.jobs.all()
    if "kind" in call.query:
        jobs = jobs.filter(kind=call.query["kind"])
    state = call.query.get("state")
    if state == Job.State.QUEUED:
        return jobs.filter(Q(state=state) | heartbeat_stopped())
    if state:
        return jobs.filter(state=state).exclude(heartbeat_stopped())
    return jobs


@operation("get_job", WATCH_JOBS, returns=JobSerializer)
def get_job(call: Call, job_id: int) -> Job:
    """Ask until its state is done, failed or cancelled.

    A curator sees their own jobs, and those that people share: refreshes, builds and heat maps.
    """
    jobs = call.dataset.jobs.all()
    if Role.ADMIN not in roles_of(call.user, call.dataset):
        jobs = jobs.filter(Q(created_by=call.user) | Q(kind__in=[REFRESH, BUILD, EXPLAIN]))
    return get_object_or_404(jobs, pk=job_id)


@operation("cancel_job", MANAGE_JOBS, returns=JobSerializer)
def cancel_job(call: Call, job_id: int) -> Job:
    dispatch.cancel(get_object_or_404(call.dataset.jobs, pk=job_id), call.user)
    return Job.objects.get(pk=job_id)


@operation("retry_job", MANAGE_JOBS, returns=JobSerializer)
def retry_job(call: Call, job_id: int) -> Job:
    """An import or a run goes on from where it stopped."""
    dispatch.retry(get_object_or_404(call.dataset.jobs, pk=job_id), call.user)
    return Job.objects.get(pk=job_id)


routes = [
    route("jobs/", "jobs", get=list_jobs),
    route("jobs/<int:job_id>/", "job", get=get_job),
    route("jobs/<int:job_id>/cancel/", "cancel-job", post=cancel_job),
    route("jobs/<int:job_id>/retry/", "retry-job", post=retry_job),
]
