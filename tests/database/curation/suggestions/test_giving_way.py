from datetime import timedelta

from django.utils import timezone

from curation.refresh_requests import request_refresh
from curation.suggestions import giving_way
from curation.suggestions.classifying import CLASSIFY
from curation.suggestions.source_order import REORDER
from jobs.claims import claim_job
from jobs.dispatch import create_job


def test_a_turn_ends_when_another_job_has_been_kept_waiting(dataset, monkeypatch):
    monkeypatch.setattr(giving_way, "SHORTEST_TURN_SECONDS", 0)
    monkeypatch.setattr(giving_way, "SECONDS_BETWEEN_LOOKS", 0)
    turn = giving_way.Turn(claim_job(create_job(CLASSIFY, dataset, None).pk))
    assert not turn.is_over()

    long_ago = timezone.now() - timedelta(minutes=1)
    request_refresh(dataset, None)
    dataset.jobs.update(created_at=long_ago)
    assert turn.is_over()

    dataset.jobs.filter(state="queued").update(kind=REORDER)  # which runs alone
    assert turn.is_over()
    dataset.jobs.update(created_at=timezone.now() + timedelta(minutes=1))
    assert not turn.is_over()
