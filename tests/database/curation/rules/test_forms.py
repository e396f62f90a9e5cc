from curation.language.decisions import Decision
from curation.rules import approval
from tests.database.building import client_of, url
from tests.database.curation.helpers import form_on, text_of


def test_editing_a_rule_keeps_its_findings_and_their_certainty(dataset, curator):
    says = Decision(
        "positive", {"mass": "uncertain", "nodule": "present", "granuloma": "uncertain"}
    )
    old = approval.write_rule(dataset, curator, "Spots", "spot", says)
    client, address = client_of(curator), f"{url('write-rule', dataset)}?from={old.pk}"
    form = form_on(client.get(address), "pattern")
    client.post(address, {**form, "pattern": "blot"})
    assert dataset.rules.get(pattern="blot").decision == says

    stale = client.post(address, {**form, "pattern": "smudge"})
    assert "has been revoked since" in text_of(stale)
    assert form_on(stale, "pattern")["pattern"] == ["smudge"]
