from django.db import connection
from django.test.utils import CaptureQueriesContext

from curation.tagging import tags
from tests.database.building import (
    client_of,
    ingest,
    ingest_reports,
    sentence,
    tag,
    url,
)
from tests.database.curation.helpers import served, text_of


def test_the_default_queue_completes_reports_where_frequency_would_not(dataset, curator):
    long = [f"Common. Alpha {n}. Beta {n}. Gamma {n}." for n in range(3)]
    ingest_reports(dataset, *long, "Short.", "Short.", "INDICATION: Cough. FINDINGS: Single.")
    assert served(dataset, curator, 2, order="frequency") == ["Common.", "Short."]
    assert served(dataset, curator, 2) == ["Short.", "Single."]
    assert served(dataset, curator, search="cough") == []


def test_queues_by_finding_by_sureness_and_in_families(dataset, curator):
    ingest_reports(
        dataset,
        "Small effusion.",
        "Small effusion.",
        "Left effusion.",
        "No effusion.",
        "Odd opacity.",
    )
    assert served(dataset, curator, finding="pleural-effusion") == [
        "Small effusion. + Left effusion."
    ]
    assert served(dataset, curator, 1, order="unsure") == ["Odd opacity."]


def test_two_taggers_never_hold_the_same_sentence_and_a_skip_hands_it_on(dataset, curator, admin):
    ingest_reports(dataset, "Alpha.", "Alpha.", "Beta.")
    assert served(dataset, curator, 1) == ["Alpha."]
    assert served(dataset, admin) == ["Beta."]
    tags.skip(dataset, curator, [sentence(dataset, "Alpha.").pk])
    assert served(dataset, curator) == []
    assert served(dataset, admin) == ["Alpha.", "Beta."]


def test_serving_sentences_takes_no_more_queries_in_a_larger_dataset(dataset, curator):
    counts, client = [], client_of(curator)
    for size in (6, 60):
        ingest_reports(dataset, *(f"Alpha {n}." for n in range(size)))
        with CaptureQueriesContext(connection) as queries:
            cards = client.post(
                url("next-sentences", dataset), {"count": 3}, "application/json"
            ).json()["cards"]
        counts.append((len(cards), len(queries)))
    assert counts[0] == counts[1]


def test_the_progress_page_counts_the_disagreements_that_the_queue_serves(dataset, curator, admin):
    texts = ["Alpha.", "Beta.", "Gamma.", "Delta."]
    ingest_reports(dataset, *texts)
    tags.skip(dataset, admin, [sentence(dataset, "Beta.").pk])
    for text in texts:
        tag(dataset, curator, text, "mass")
        tag(dataset, admin, text, "nodule")
    ingest(dataset, [{"exam_id": "e3", "report": "Amended."}])
    assert served(dataset, curator, 1, order="disputes") == ["Alpha."]
    assert "2 disagreements" in text_of(client_of(admin).get(url("tagging-progress", dataset)))
    assert served(dataset, admin, order="disputes") == ["Beta.", "Gamma."]
