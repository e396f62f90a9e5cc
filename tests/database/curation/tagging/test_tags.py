import uuid

import pytest

from common.refusal import Refusal
from curation.language.decisions import Decision
from curation.models import Tagging
from curation.ontology.findings import Ontology
from curation.tagging import progress, tags
from curation.visibility import Visible
from tests.database.building import (
    client_of,
    ingest_reports,
    member,
    sentence,
    tag,
    url,
)
from tests.database.curation.helpers import served, verdict


def test_a_tag_sent_twice_is_stored_once(dataset, curator):
    ingest_reports(dataset, "Alpha.")
    body = {
        "action": "tag",
        "key": uuid.uuid4().hex,
        "sentences": [sentence(dataset, "Alpha.").pk],
        "kind": "neutral",
    }
    for _ in range(2):
        assert client_of(curator).post(url("decide", dataset), body, "application/json").json() == {
            "saved": True
        }
    assert dataset.tags.count() == 1


@pytest.mark.parametrize(
    "decision",
    [
        ("positive", {}),
        ("negative", {"mass": "present"}),
        ("positive", {"unicorn": "present"}),
        ("positive", {"mass": "very"}),
        ("", {}),
    ],
)
def test_an_empty_or_contradictory_tag_is_refused(dataset, curator, decision):
    ingest_reports(dataset, "Alpha.")
    with pytest.raises(Refusal):
        tags.save_tags(
            dataset, curator, [sentence(dataset, "Alpha.").pk], Decision(*decision), uuid.uuid4()
        )


def test_undo_adds_rows_and_brings_back_what_was_there(dataset, curator):
    ingest_reports(dataset, "Alpha.")
    first, second = (
        tag(dataset, curator, "Alpha.", "mass"),
        tag(dataset, curator, "Alpha.", "nodule"),
    )
    for _ in range(2):
        tags.undo_tags(dataset, curator, second, uuid.uuid4())
    assert verdict(dataset, "Alpha.") == ("mass", "tags")
    tags.undo_tags(dataset, curator, first, uuid.uuid4())
    assert (served(dataset, curator), dataset.tags.count()) == (["Alpha."], 4)


def test_with_overlap_a_disagreement_waits_for_adjudication(dataset, curator, admin):
    ingest_reports(dataset, "Alpha.", "Beta.")
    Tagging.objects.update(overlap_percent=100)
    tag(dataset, curator, "Alpha.", "mass")
    tag(dataset, curator, "Beta.", "negative")
    assert (served(dataset, curator), served(dataset, admin)) == ([], ["Alpha.", "Beta."])
    tag(dataset, admin, "Alpha.", "nodule")
    tag(dataset, admin, "Beta.", "neutral")
    assert verdict(dataset, "Alpha.") == ("", "dispute")
    senior = member(dataset, "senior", "curator")
    assert served(dataset, senior, order="disputes") == ["Alpha."]
    tag(dataset, senior, "Alpha.", "nodule?", adjudicates=True)
    assert verdict(dataset, "Alpha.") == ("nodule?", "adjudication")
    assert progress.tagger_agreement(Visible(admin, dataset), Ontology(dataset))[0][2] == (1, 2)


def test_a_key_that_is_reused_for_anything_else_is_refused(dataset, curator, admin):
    ingest_reports(dataset, "Alpha.", "Beta.")
    alpha, beta = sentence(dataset, "Alpha.").pk, sentence(dataset, "Beta.").pk
    key, neutral = tag(dataset, curator, "Alpha.", "neutral"), Decision("neutral", {})
    for user, sentences, decision in (
        (curator, [alpha], Decision("negative", {})),
        (curator, [beta], neutral),
        (curator, [alpha, beta], neutral),
        (admin, [alpha], neutral),
    ):
        with pytest.raises(Refusal, match="already used"):
            tags.save_tags(dataset, user, sentences, decision, key)
    with pytest.raises(Refusal, match="already used"):
        tags.undo_tags(dataset, curator, key, key)
    with pytest.raises(Refusal, match="nothing to undo"):
        tags.undo_tags(dataset, admin, key, uuid.uuid4())
    assert dataset.tags.count() == 1


def test_an_undo_never_overrules_what_was_decided_since(dataset, curator, admin):
    ingest_reports(dataset, "Alpha.")
    first = tag(dataset, curator, "Alpha.", "mass")
    tag(dataset, curator, "Alpha.", "nodule")
    with pytest.raises(Refusal, match="decided again"):
        tags.undo_tags(dataset, curator, first, uuid.uuid4())

    tag(dataset, admin, "Alpha.", "granuloma", adjudicates=True)
    tag(dataset, curator, "Alpha.", "consolidation", adjudicates=True)
    last = tag(dataset, admin, "Alpha.", "mass", adjudicates=True)
    tags.undo_tags(dataset, admin, last, uuid.uuid4())
    assert verdict(dataset, "Alpha.") == ("consolidation", "adjudication")


def test_settling_what_a_colleague_has_decided_meanwhile_is_refused(dataset, curator, admin):
    ingest_reports(dataset, "Alpha.")
    tag(dataset, admin, "Alpha.", "mass")
    client, pk = client_of(curator), sentence(dataset, "Alpha.").pk

    def settle(colleague_acts):
        asked = {"selection": {"sentence": pk}}
        [offer] = client.post(url("next-sentences", dataset), asked, "application/json").json()[
            "cards"
        ]
        if colleague_acts:
            tag(dataset, admin, "Alpha.", "nodule")
        body = {"action": "tag", "key": uuid.uuid4().hex, "sentences": [pk], "kind": "neutral"}
        body.update(asked, last_tag=offer["last_tag"])
        return client.post(url("decide", dataset), body, "application/json").status_code

    assert (settle(colleague_acts=True), verdict(dataset, "Alpha.")) == (400, ("nodule", "tags"))
    assert (settle(colleague_acts=False), verdict(dataset, "Alpha.")[0]) == (200, "neutral")
