from curation.checks.source_measuring import measure_sources
from tests.database.building import ingest_reports, tag
from tests.database.curation.checks.checking import draw, read_and_close


def test_a_source_is_measured_by_its_own_suggestions_and_not_by_tags(dataset, curator):
    ingest_reports(dataset, "Cardiomegaly.", "Zzz okapi.", "Pneumothorax.", "No cardiomegaly.")
    tag(dataset, curator, "Zzz okapi.", "mass")
    found = {"Cardiomegaly.": {"cardiomegaly": "present"}, "Zzz okapi.": {"mass": "present"}}
    [lexicon] = measure_sources(read_and_close(draw(dataset, curator), curator, found))
    counts = lexicon.accuracy.right, lexicon.accuracy.missed, lexicon.accuracy.wrong
    assert (lexicon.key, lexicon.answered, counts) == ("lexicon", 3 / 4, (1, 1, 1))
