import pytest

from curation import refresh_requests
from curation.refresh_requests import REFRESH, RERANK, refresh_if_due
from curation.rules.approval import approve_rule, revoke_rule
from curation.tagging.reranking import HEAD
from jobs.dispatch import run_job
from tests.database.building import backdate_jobs, ingest_reports, run_jobs, sentence, tag


@pytest.fixture(autouse=True)
def _every_dataset_is_large(monkeypatch):
    monkeypatch.setattr(refresh_requests, "MANY_SENTENCES", 1)
    monkeypatch.setattr(refresh_requests, "TAGS_BETWEEN_REFRESHES", 1)


def rerank_alone(dataset):
    run_job(dataset.jobs.get(kind=RERANK, state="queued").pk)
    assert dataset.jobs.filter(kind=RERANK).first().state == "done"
    assert dataset.jobs.filter(kind=REFRESH, state="queued").exists()


def queue(dataset):
    wanted = dataset.sentence_states.filter(wants_tag=True, rank__lte=HEAD).order_by("rank")
    return list(wanted.values_list("sentence__text", flat=True))


def test_the_queue_follows_a_rule_before_the_refresh_has_run_and_tags_stay(dataset, curator):
    # "Alpha" completes two reports. "Beta" completes three once the rule decides their others.
    reports = ["Alpha."] * 2 + [
        f"Beta. The {part} are clear." for part in ("lungs", "bases", "apices")
    ]
    ingest_reports(dataset, *reports, "The heart is normal.")
    tag(dataset, curator, "The heart is normal.", "mass")
    assert queue(dataset)[0] == "Alpha."
    rule = dataset.rules.get(name="Something is normal")

    approve_rule(rule, curator)
    rerank_alone(dataset)
    assert queue(dataset) == ["Beta.", "Alpha."]
    assert sentence(dataset, "The lungs are clear.").state.decision == ("negative", {})
    assert sentence(dataset, "The heart is normal.").state.findings == {"mass": "present"}

    revoke_rule(dataset.rules.get(pk=rule.pk), curator)
    rerank_alone(dataset)
    assert (queue(dataset)[0], len(queue(dataset))) == ("Alpha.", 5)


def test_tags_reorder_the_queue_while_a_refresh_is_under_way(dataset, curator):
    ingest_reports(dataset, "Alpha.", "Alpha.", "Beta. One.", "Beta. Two.", "Beta. Three.")
    refresh_requests.request_refresh(dataset, None)
    rerank_alone(dataset)
    for text in ("One.", "Two.", "Three."):
        tag(dataset, curator, text, "neutral")
    backdate_jobs(dataset.jobs.filter(kind=RERANK), took=1, ended_ago=60)
    refresh_if_due(dataset, 1)
    rerank_alone(dataset)
    assert queue(dataset) == ["Beta.", "Alpha."]
    run_jobs()
    assert queue(dataset) == ["Beta.", "Alpha."]


@pytest.mark.parametrize(("rested", "is_due"), [(200, False), (401, True)])
def test_busy_taggers_do_not_keep_a_worker_ranking(dataset, curator, rested, is_due):
    ingest_reports(dataset, "Alpha.", "Beta.")
    refresh_requests.request_refresh(dataset, None)
    rerank_alone(dataset)
    tag(dataset, curator, "Alpha.", "neutral")
    backdate_jobs(dataset.jobs.filter(kind=RERANK), took=100, ended_ago=rested)
    refresh_if_due(dataset, 1)
    assert dataset.jobs.filter(kind=RERANK, state="queued").exists() == is_due
