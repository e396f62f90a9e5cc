import pytest

from common.refusal import Refusal
from common.stale_forms import StaleForm
from curation.language.decisions import Decision
from curation.ontology.findings import Ontology
from curation.refresh_requests import request_refresh
from curation.rules import approval, evidence
from curation.visibility import Visible
from tests.database.building import client_of, ingest_reports, run_jobs, tag, url
from tests.database.curation.helpers import served, verdict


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
    ingest_reports(dataset, "Left opacity.", "Right opacity.", "Left lucency.")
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
    assert verdict(dataset, "Left lucency.") == ("neutral", "rule")
    approval.approve_rule(new, curator)
    run_jobs()
    assert verdict(dataset, "Left lucency.") == ("", "")
    assert len(served(dataset, curator, rule=new.pk)) == 2
    tag(dataset, curator, "Left opacity.", "neutral", checks_rule=new)
    tag(dataset, curator, "Right opacity.", "consolidation", checks_rule=new)
    assert verdict(dataset, "Right opacity.") == ("consolidation", "tags")
    assert evidence.measured_precision(Visible(curator, dataset), Ontology(dataset)) == {
        new.pk: (1, 2)
    }


def test_two_edits_of_one_rule_are_never_both_in_force(dataset, curator, admin):
    ingest_reports(dataset, "Left lucency.")
    neutral = Decision("neutral", {})
    old = approval.write_rule(dataset, curator, "", "lucency", neutral)
    assert approval.write_rule(dataset, curator, "", "lucency", neutral) == old
    run_jobs()
    approval.approve_rule(old, curator)
    with pytest.raises(StaleForm):
        approval.revoke_rule(old, admin, seen="proposed")
    mine, yours = (
        approval.write_rule(dataset, admin, "", words, neutral, old)
        for words in ("left lucency", "lucent")
    )
    run_jobs()
    approval.approve_rule(mine, curator)
    with pytest.raises(Refusal, match="meanwhile replaced"):
        approval.approve_rule(yours, admin)
    with pytest.raises(Refusal, match="still in force"):
        approval.revoke_rule(old, admin)
    assert list(dataset.rules.filter(state="approved")) == [mine]


def test_the_list_does_not_deny_proposals_while_it_looks_for_them(dataset, curator):
    request_refresh(dataset, None)
    page = client_of(curator).get(url("rules", dataset)).text
    assert "looking for rules" in page and "No proposal" not in page
