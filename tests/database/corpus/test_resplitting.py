import re

from corpus.report_text.sentences import Section, normalise
from corpus.resplitting import reports_to_split_again
from curation.labels.provenance import OpenLabelSet
from tests.database.building import (
    build_labels,
    client_of,
    command,
    ingest_reports,
    labels_of,
    tag,
    url,
)


def split_at_commas_too(text):
    pieces = re.finditer(r"\w[^.,]*[.,]", text)
    return [(Section.BODY, *piece.span(), normalise(piece[0])) for piece in pieces]


def test_splitting_again_keeps_tags_and_label_sets_and_lists_the_rest(dataset, admin, monkeypatch):
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("corpus.ingest.split_report", split_at_commas_too)
        earlier_release.setattr("corpus.report_rows.SPLITTER_VERSION", 0)
        ingest_reports(dataset, "No edema, effusion or mass. Big heart.", "Big heart.")
    tag(dataset, admin, "Big heart.", "cardiomegaly")
    tag(dataset, admin, "effusion or mass.", "mass")
    before, client = build_labels(dataset), client_of(admin)
    assert reports_to_split_again(dataset) == 2
    assert b"Split the earlier reports again" in client.get(url("imports", dataset)).content

    monkeypatch.setattr("corpus.resplitting.BATCH_SIZE", 1)
    result = command("resplit", "--dataset", dataset.slug)
    assert (result["reports"], result["changed"], reports_to_split_again(dataset)) == (2, 1, 0)
    assert [each["text"] for each in result["lost_sentences"]] == ["effusion or mass."]
    assert b"effusion or mass." in client.get(url("split-again", dataset)).content

    exam = dataset.exams.get(source_id="e0")
    traced = OpenLabelSet(before).sentences([exam.pk])[exam.pk]
    assert [each.says for each in traced] == ["undecided", "mass", "cardiomegaly"]
    assert client.get(url("api-label-set", dataset, before.pk)).json()["stale_after"]
    assert len(client.get(url("api-exam", dataset, exam.pk)).json()["reports"]) == 1
    assert labels_of(build_labels(dataset)) == {
        "e0": {"cardiomegaly": 1},
        "e1": {"cardiomegaly": 1},
    }
    assert command("resplit", "--dataset", dataset.slug)["reports"] == 0
