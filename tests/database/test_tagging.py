import uuid
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from common.refusal import Refusal
from curation.language.decisions import Decision
from curation.models import SentenceState, Tagging
from curation.ontology.findings import Ontology
from curation.refresh_requests import active_refresh, refresh_if_due, request_refresh
from curation.rules import approval, evidence
from curation.tagging import progress, tags
from curation.tagging.queue import Selection, lease_next
from curation.visibility import Visible
from tests.database.building import client_of, ingest_reports, member, run_jobs, sentence, tag, url


def served(dataset, user, count=20, **selection):
    families = lease_next(Visible(user, dataset), Selection(**selection), [], count)
    return [" + ".join(each.text for each in family) for family in families]


def verdict(dataset, text):
    state = SentenceState.objects.get(sentence=sentence(dataset, text))
    return Ontology(dataset).describe(state.decision), state.source


def refresh(dataset):
    request_refresh(dataset, None)
    run_jobs()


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


def test_rules_act_only_while_approved_and_together_cover_a_sentence(dataset, curator):
    mixed = "No pneumothorax, small effusion."
    ingest_reports(dataset, "No pneumothorax.", mixed, "Possible effusion and cardiomegaly.")
    negative = dataset.rules.get(name="Something is not there")
    assert negative.impact == {"matches": 1, "sentences": 1, "exams": 1}
    assert verdict(dataset, "No pneumothorax.") == ("", "")
    approval.approve_rule(negative, curator)
    run_jobs()
    assert (verdict(dataset, "No pneumothorax."), verdict(dataset, mixed)) == (
        ("negative", "rule"),
        ("", ""),
    )
    approval.approve_rule(dataset.rules.get(origin="lexicon:pleural-effusion"), curator)
    run_jobs()
    assert verdict(dataset, mixed) == ("pleural effusion", "rule")
    assert served(dataset, curator) == ["Possible effusion and cardiomegaly."]
    approval.revoke_rule(negative, curator)
    run_jobs()
    assert verdict(dataset, "No pneumothorax.") == ("", "")


def test_an_edited_rule_takes_over_on_approval_and_spot_checks_measure_it(dataset, curator):
    ingest_reports(dataset, "Left opacity.", "Right opacity.", "Odd lucency.")
    old = approval.write_rule(dataset, curator, "", "lucency", Decision("neutral", {}))
    with pytest.raises(Refusal, match="sample"):
        approval.approve_rule(old, curator)
    run_jobs()
    approval.approve_rule(old, curator)
    old.refresh_from_db()
    new = approval.write_rule(
        dataset, curator, "", "/opacit(y|ies)/", Decision("neutral", {}), replaces=old
    )
    run_jobs()
    assert verdict(dataset, "Odd lucency.") == ("neutral", "rule")
    approval.approve_rule(new, curator)
    run_jobs()
    assert verdict(dataset, "Odd lucency.") == ("", "")
    assert len(served(dataset, curator, rule=new.pk)) == 2
    tag(dataset, curator, "Left opacity.", "neutral", checks_rule=new)
    tag(dataset, curator, "Right opacity.", "consolidation", checks_rule=new)
    assert verdict(dataset, "Right opacity.") == ("consolidation", "tags")
    assert evidence.measured_precision(Visible(curator, dataset), Ontology(dataset)) == {
        new.pk: (1, 2)
    }


def test_tags_teach_suggestions_where_the_lexicon_is_silent(dataset, curator):
    taught = {
        f"{side} bullae.": "hyperinflation" for side in ("Apical", "Giant", "Biapical", "Basal")
    }
    taught |= dict.fromkeys(["Gallstones.", "Mastectomy.", "Azygos lobe.", "No edema."], "negative")
    ingest_reports(dataset, *taught, "Scattered bullae.")
    for text, says in taught.items():
        tag(dataset, curator, text, says)
    refresh(dataset)
    state = sentence(dataset, "Scattered bullae.").state
    assert (state.suggested_findings, state.is_learned, state.kind) == (
        {"hyperinflation": "present"},
        True,
        "",
    )
    assert progress.tagger_rows(Visible(curator, dataset))[0].acceptance == (1, 1)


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


@pytest.mark.parametrize(
    ("took", "ended_ago", "is_due"),
    [(2, 0, True), (60, 200, False), (60, 300, True), (900, 700, True)],
)
def test_a_slow_refresh_rests_before_tags_start_the_next(dataset, curator, took, ended_ago, is_due):
    ingest_reports(dataset, "Alpha.")
    ended = timezone.now() - timedelta(seconds=ended_ago)
    dataset.jobs.update(started_at=ended - timedelta(seconds=took), finished_at=ended)
    tag(dataset, curator, "Alpha.", "neutral")
    refresh_if_due(dataset, new_tags=1)
    assert bool(active_refresh(dataset)) == is_due
