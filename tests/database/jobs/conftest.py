import pytest

from jobs import dispatch
from jobs.registry import KINDS, JobKind
from tests.database.jobs.steps import publish


@pytest.fixture
def job_doing(dataset, monkeypatch):
    def create(work=lambda claim: None, **options):
        monkeypatch.setitem(KINDS, "test", JobKind("Test", lambda claim: work(claim) or publish))
        return dispatch.create_job("test", dataset, None, **options)

    return create
