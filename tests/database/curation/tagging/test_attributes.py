import uuid

import pytest

from accounts.models import Dataset
from common.refusal import Refusal
from curation.tagging.tags import undo_tags
from tests.database.building import client_of, command, ingest_reports, sentence, tag, url

TEXT = "Small left pleural effusion."
KEY = "pleural-effusion"


def test_a_correction_outlasts_a_plain_retag_and_can_be_searched_moved_and_undone(
    dataset, curator, tmp_path
):
    ingest_reports(dataset, TEXT, "Left pneumothorax.")
    client, pk = client_of(curator), sentence(dataset, TEXT).pk

    def found(**query):
        results = client.get(url("api-sentences", dataset), query).json()["results"]
        return {each["text"]: each["attributes"] for each in results}

    def decide(**rest):
        body = {"action": "tag", "key": str(uuid.uuid4()), "sentences": [pk], "kind": "positive"}
        body.update(findings={KEY: "present"}, selection={"sentence": pk}, **rest)
        assert client.post(url("decide", dataset), body, "application/json").status_code == 200
        return body["key"]

    assert found(side="left", finding=KEY) == {TEXT: {KEY: {"side": "left", "size": "small"}}}
    assert len(found(side="left")) == 2
    decide(attributes={KEY: {"side": "right", "size": ""}})
    asked = {"selection": {"sentence": pk}}
    [offer] = client.post(url("next-sentences", dataset), asked, "application/json").json()["cards"]
    assert offer["attributes"][KEY] == {"side": "right"}
    decide()
    assert found(side="right") == {TEXT: {KEY: {"side": "right"}}}
    assert list(found(side="left")) == ["Left pneumothorax."]
    undo_tags(dataset, curator, decide(attributes={KEY: {"side": "both"}}), uuid.uuid4())
    assert list(found(side="right")) == [TEXT]

    command("tags", "export", tmp_path / "tags.jsonl", "--dataset=ward")
    command("tags", "import", tmp_path / "tags.jsonl", "--dataset=other")
    assert Dataset.objects.get(slug="other").tags.last().attributes == {
        KEY: {"side": "right", "size": ""}
    }


@pytest.mark.parametrize(
    "given", [{"mass": {"side": "left"}}, {KEY: {"side": "up"}}, {KEY: {"colour": "red"}}]
)
def test_an_attribute_that_makes_no_sense_is_refused(dataset, curator, given):
    ingest_reports(dataset, TEXT)
    with pytest.raises(Refusal):
        tag(dataset, curator, TEXT, KEY, attributes={sentence(dataset, TEXT).pk: given})
