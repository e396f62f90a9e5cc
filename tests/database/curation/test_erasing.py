from curation.erasing import erase_sentences
from curation.language.decisions import Decision
from curation.rules import approval
from tests.database.building import ingest_reports, run_jobs, sentence, tag


def test_a_rule_that_quotes_only_a_removed_patients_sentence_is_blanked(dataset, curator):
    ingest_reports(dataset, "Okapi horn.", "Zebra horn.")
    for words in ("okapi horn", "horn"):
        approval.write_rule(dataset, curator, "", words, Decision("ambiguous", {}))
    tag(dataset, curator, "Okapi horn.", "mass")
    run_jobs()
    erase_sentences(dataset, [sentence(dataset, "Okapi horn.").pk])
    assert not dataset.tags.exists()
    assert "okapi" not in str(list(dataset.rules.values()))
    assert dataset.rules.get(pattern="horn").state == "proposed"
