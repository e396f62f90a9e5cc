from django.core import serializers

from accounts.models import AuditEvent
from corpus.embargoes import impose_embargo
from curation.sentence_states import tagging_of
from curation.suggestions.source_order import set_source_order
from jobs.models import Job
from tests.database.building import client_of, ingest_reports, run_jobs, url
from tests.database.curation.helpers import form_on, text_of


def test_with_nothing_set_the_page_says_so_and_nothing_can_be_sent(dataset, admin):
    client = client_of(admin)
    assert "no text is sent anywhere" in text_of(client.get(url("sources", dataset)))
    refused = client.post(url("api-ask-language-model", dataset), {"sentences": 1, "version": "x"})
    assert "No language model is set" in refused.content.decode()
    assert (
        "No sentence encoder" in client.post(url("api-train-classifier", dataset)).content.decode()
    )
    assert not Job.objects.exists()


def test_the_page_says_where_text_goes_and_what_it_costs_but_not_the_key(server, dataset, admin):
    ingest_reports(dataset, "Herz normal. Lunge frei.")
    client = client_of(admin)
    page = client.get(url("sources", dataset))
    assert f"Report text goes to {server.url.removesuffix('/v1')}" in text_of(page)
    assert "Not yet sent 2 Cost of sending them all" in text_of(page)

    client.post(url("ask-language-model", dataset), form_on(page, "sentences"))
    run_jobs()
    overview = client.get(url("api-sources", dataset))
    assert overview.json()["language_model"]["answered"] == 2
    stored = serializers.serialize("json", [*Job.objects.all(), *AuditEvent.objects.all()])
    assert "k3y" not in page.content.decode() + overview.content.decode() + stored


def test_a_wrong_setting_is_explained_on_the_page(server, dataset, curator, monkeypatch):
    monkeypatch.delenv("READROOM_LANGUAGE_MODEL_NAME")
    page = client_of(curator).get(url("sources", dataset))
    assert "Set READROOM_LANGUAGE_MODEL_NAME" in text_of(page)


def test_the_order_is_saved_unless_it_is_wrong_or_has_changed_meanwhile(dataset, admin):
    client, address = client_of(admin), url("order-sources", dataset)
    form = form_on(client.get(url("sources", dataset)), "first")
    client.post(address, form | {"first": "classifier"})
    assert len(tagging_of(dataset).source_order) == 3
    client.post(address, form | {"first": "classifier", "third": ""})
    assert tagging_of(dataset).source_order == ["classifier", "language-model"]
    set_source_order(dataset, None, ["lexicon"])
    client.post(address, form | {"second": ""})
    assert tagging_of(dataset).source_order == ["lexicon"]


def test_counts_and_costs_are_closed_to_a_blinded_reader(server, dataset, admin):
    impose_embargo("study", admin, dataset, "test")
    for route in ("sources", "api-sources"):
        assert client_of(admin).get(url(route, dataset)).status_code == 403
