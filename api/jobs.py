from typing import Any

from django.db.models import Q
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from accounts.access import roles_of
from accounts.models import Role
from api.operations import Call, PageQuery, operations_under, route
from curation.refresh_requests import REFRESH
from jobs import dispatch
from jobs.models import Job
from jobs.permissions import MANAGE_JOBS, WATCH_JOBS

operation = operations_under("jobs")


class JobSerializer(serializers.ModelSerializer):
    result = serializers.SerializerMethodField(
        help_text="Filled once it is done. Null while you are a reader in an open study."
    )
    waiting_for = serializers.SerializerMethodField()

    class Meta:
        model = Job
        fields = (
            *("id", "kind", "title", "queue", "state", "progress", "step", "waiting_for"),
            *("result", "error", "created_at", "started_at", "finished_at"),
        )

    def get_result(self, job: Job) -> dict[str, Any] | None:
        return None if self.context["call"].withheld else job.result

    def get_waiting_for(self, job: Job) -> str:
        return job.waiting_for if job.state == Job.State.QUEUED else ""


class JobQuery(PageQuery):
    state = serializers.ChoiceField(Job.State.values, required=False)
    kind = serializers.CharField(required=False)


@operation("list_jobs", MANAGE_JOBS, query=JobQuery, returns=JobSerializer, paged=True)
def list_jobs(call: Call) -> Any:
    return call.dataset.jobs.filter(
        **{k: call.query[k] for k in ("state", "kind") if k in call.query}
    )


@operation("get_job", WATCH_JOBS, returns=JobSerializer)
def get_job(call: Call, job_id: int) -> Job:
    """Ask until its state is done, failed or cancelled. A curator sees their own, and refreshes."""
    jobs = call.dataset.jobs.all()
    if Role.ADMIN not in roles_of(call.user, call.dataset):
        jobs = jobs.filter(Q(created_by=call.user) | Q(kind=REFRESH))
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
