import pytest

from curation.models import Tagging
from curation.refresh_requests import active_refresh, refresh_if_due
from tests.database.building import (
    backdate_jobs,
    client_of,
    ingest_reports,
    tag,
    url,
)


@pytest.mark.parametrize(
    ("took", "ended_ago", "is_due"),
    [(2, 0, True), (60, 200, False), (60, 300, True), (900, 700, True)],
)
def test_a_slow_refresh_rests_before_tags_start_the_next(dataset, curator, took, ended_ago, is_due):
    ingest_reports(dataset, "Alpha.")
    backdate_jobs(dataset.jobs, took=took, ended_ago=ended_ago)
    tag(dataset, curator, "Alpha.", "neutral")
    refresh_if_due(dataset, new_tags=1)
    assert bool(active_refresh(dataset)) == is_due


def test_the_first_page_after_an_upgrade_starts_a_refresh(dataset, curator):
    ingest_reports(dataset, "Alpha.")
    client = client_of(curator)
    client.get(url("tagger", dataset))
    assert active_refresh(dataset) is None
    Tagging.objects.update(read_with="")
    client.get(url("tagger", dataset))
    assert active_refresh(dataset)
