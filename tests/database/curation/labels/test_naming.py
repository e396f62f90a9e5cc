import pytest

from common.stale_forms import StaleForm
from curation.labels import naming
from tests.database.building import build_labels, client_of, command, ingest_reports, url
from tests.database.curation.helpers import form_on


def test_the_marked_set_stays_current_when_newer_ones_are_built(dataset, admin):
    ingest_reports(dataset, "Alpha.")
    marked = command("labels", "--dataset=ward", "--name=Paper", "--current")["label_set"]
    newer, client = build_labels(dataset), client_of(admin)
    listed = client.get(url("api-label-sets", dataset)).json()["results"]
    assert [(each["name"], each["is_current"]) for each in listed] == [("Paper", True), ("", False)]
    assert client.delete(url("api-label-set", dataset, marked)).status_code == 409
    with pytest.raises(StaleForm):
        naming.mark_current(newer, admin, seen="0")
    client.post(url("mark-label-set", dataset, marked), {"unmark": "on"})
    assert naming.current_label_set(dataset) == newer


def test_a_page_left_open_does_not_overwrite_a_colleagues_notes(dataset, admin, curator):
    ingest_reports(dataset, "Alpha.")
    label_set, client = build_labels(dataset), client_of(curator)
    left_open = form_on(client.get(url("label-set", dataset, label_set.pk)), "notes")
    client_of(admin).patch(
        url("api-label-set", dataset, label_set.pk), {"notes": "Theirs"}, "application/json"
    )
    refused = client.post(
        url("describe-label-set", dataset, label_set.pk), {**left_open, "notes": "Mine"}
    )
    assert (dataset.label_sets.get().notes, form_on(refused, "notes")["notes"]) == (
        "Theirs",
        ["Mine"],
    )
