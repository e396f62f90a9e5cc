from datetime import timedelta

from django.utils import timezone

from curation.labels import label_sets
from curation.rules import approval
from jobs.claims import claim_job
from tests.database.building import (
    build_labels,
    client_of,
    ingest_reports,
    labels_of,
    run_jobs,
    sentence,
    tag,
    url,
)
from tests.database.curation.helpers import text_of


def test_the_same_build_is_reused_until_it_has_ended_or_is_overtaken(dataset, curator, admin):
    ingest_reports(dataset, "Alpha.")
    job = label_sets.request_label_set(dataset, curator)
    assert label_sets.request_label_set(dataset, admin, policy="any-hit") == job
    assert label_sets.request_label_set(dataset, admin, policy="fully-covered") != job
    claim_job(job.pk)
    assert label_sets.request_label_set(dataset, admin) == job
    tag(dataset, curator, "Alpha.", "mass")
    dataset.tags.update(created_at=timezone.now() + timedelta(seconds=5))
    assert label_sets.request_label_set(dataset, admin) != job


def test_the_label_page_shows_the_viewers_own_build(dataset, curator, admin):
    label_sets.request_label_set(dataset, curator)
    run_jobs(may_fail=True)
    pages = [text_of(client_of(user).get(url("label-sets", dataset))) for user in (curator, admin)]
    assert ["no report text" in page for page in pages] == [True, False]


def test_an_unused_set_can_be_deleted(dataset, curator, admin, django_capture_on_commit_callbacks):
    ingest_reports(dataset, "Alpha.")
    label_set = build_labels(dataset)
    address = url("api-label-set", dataset, label_set.pk)
    assert client_of(curator).delete(address).status_code == 409
    with django_capture_on_commit_callbacks(execute=True):
        assert client_of(admin).delete(address).status_code == 204
    assert not dataset.label_sets.exists()
    assert not label_set.folder.exists()


def test_an_approved_rule_is_matched_again_after_an_upgrade(dataset, curator, monkeypatch):
    ingest_reports(dataset, "No pneumothorax.", "No pneumothorax, small effusion.")
    rule = dataset.rules.get(name="Something is not there")
    approval.approve_rule(rule, curator)
    run_jobs()
    wrongly = sentence(dataset, "No pneumothorax, small effusion.")
    rule.matches.filter(sentence=wrongly).delete()
    rule.matches.create(sentence=wrongly, hedged=False, concerns=0, settles=0, marks=[])
    assert labels_of(build_labels(dataset)) == {"e0": {}, "e1": {}}
    monkeypatch.setattr("curation.ontology.findings.SUGGESTER_VERSION", -1)
    assert labels_of(build_labels(dataset)) == {"e0": {}}
