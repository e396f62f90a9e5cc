from curation.labels.datasheets import datasheet
from curation.tagging import progress
from curation.visibility import Visible
from tests.database.building import (
    build_labels,
    client_of,
    ingest,
    ingest_reports,
    sentence,
    tag,
    url,
)
from tests.database.curation.helpers import refresh, text_of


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


def test_every_page_gives_the_same_counts(dataset, curator, admin):
    ingest_reports(dataset, "Alpha.", "Alpha. Beta.", "Beta. Gamma.", "Delta.", "Gone.", "Old.")
    tag(dataset, curator, "Alpha.", "neutral")
    tag(dataset, curator, "Alpha.", "mass")
    tag(dataset, curator, "Beta.", "neutral")
    tag(dataset, curator, "Old.", "neutral")
    ingest(dataset, [{"exam_id": exam, "report": "Delta."} for exam in ("e4", "e5")])
    label_set = build_labels(dataset, policy="fully-covered")
    client = client_of(admin)

    def page(route, *args):
        return text_of(client.get(url(route, dataset, *args)))

    def listed(state):
        return len(client.get(url("api-sentences", dataset), {"state": state}).json()["results"])

    # Of six reports two are covered, by two tags. Gamma and Delta are undecided.
    assert "33% of reports are fully decided" in page("dataset")
    shown = page("tagging-progress")
    assert "Every sentence is decided in 2 of 6 reports. Tagging 2 more sentences" in shown
    assert "33% of 6 reports fully decided 2 sentences tagged" in shown
    assert "2 of 6 reports fully decided" in page("tagger")
    assert (listed("undecided"), listed("tagged"), listed("in no current report")) == (2, 2, 2)
    assert progress.tagger_rows(Visible(admin, dataset))[0].sentences == 3
    shown = client.get(url("api-label-set", dataset, label_set.pk)).json()
    assert (shown["exams"]["included"], shown["positives"]["mass"]) == (2, 2)
    assert "labels for 2 of 6 exams. 0 (0%) of them" in page("label-set", label_set.pk)
    assert "| people | 2 |" in datasheet(label_set)
    assert page("positives", label_set.pk, "mass").count("Alpha.") == 2
