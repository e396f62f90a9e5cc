from curation.rules import approval
from tests.database.building import client_of, ingest_reports, run_jobs, tag, url
from tests.database.curation.helpers import refresh


def test_a_rules_sample_holds_only_what_it_would_decide(dataset, curator):
    ingest_reports(dataset, "Small effusion.", "Left effusion.", "Effusion and cardiomegaly.")
    tag(dataset, curator, "Left effusion.", "neutral")
    refresh(dataset)
    rule = dataset.rules.get(origin="lexicon:pleural-effusion")

    def shown(rule):
        return client_of(curator).get(url("api-rule", dataset, rule.pk)).json()

    assert shown(rule)["impact"] == {"matches": 3, "sentences": 1, "exams": 1}
    assert shown(rule)["sample"] == ["Small effusion."]
    approval.approve_rule(rule, curator)
    edit = approval.write_rule(dataset, curator, "", "effusion", rule.decision, replaces=rule)
    run_jobs()
    assert shown(edit)["sample"] == ["Small effusion."]
