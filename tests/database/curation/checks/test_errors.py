from curation.checks.quality import quality_of
from curation.rules.approval import approve_rule
from tests.database.building import build_labels, client_of, ingest_reports, tag, url
from tests.database.curation.checks.checking import draw, read_and_close


def test_errors_lead_to_their_sentences_and_end_the_checks_independence(dataset, curator):
    ingest_reports(dataset, "The lungs are clear. Odd spot.", "The lungs are clear. Cardiomegaly.")
    rule = dataset.rules.get(name="Phrases for cardiomegaly")
    approve_rule(rule, curator)
    tag(dataset, curator, "The lungs are clear.", "negative")
    found = {"The lungs are clear. Odd spot.": {"mass": "present"}}
    check = read_and_close(draw(dataset, curator), curator, found)
    first, client = build_labels(dataset), client_of(curator)
    page, errors = url("label-check", dataset, check.pk), url("label-errors", dataset, check.pk)
    assert client.get(errors).url == page
    assert b"no longer independent" not in client.get(page).content

    rows = client.post(errors, follow=True).context["rows"]
    assert [
        (row.error.key, row.error.is_missed, suspect.decided.sentence.text, suspect.rule)
        for row in rows
        for suspect in row.suspects
    ] == [("cardiomegaly", False, "Cardiomegaly.", rule.pk), ("mass", True, "Odd spot.", None)]
    assert b"no longer independent" in client.get(page).content

    tag(dataset, curator, "Odd spot.", "mass")
    mended = build_labels(dataset)
    assert (quality_of(first).is_independent, quality_of(mended).is_independent) == (True, False)
    fresh = read_and_close(draw(dataset, curator, name="Fresh"), curator, found)
    assert quality_of(mended).check == fresh


def test_the_figures_stand_in_the_datasheet_and_on_the_label_sets_page(dataset, admin):
    ingest_reports(dataset, "Alpha.", "Beta.")
    tag(dataset, admin, "Alpha.", "mass")
    label_set = build_labels(dataset)
    mass = {"mass": "present"}
    read_and_close(draw(dataset, admin), admin, {"Alpha.": mass, "Beta.": mass})
    for route in ("datasheet", "label-set"):
        shown = client_of(admin).get(url(route, dataset, label_set.pk)).getvalue()
        # Clopper and Pearson's interval for 1 of 2 is 0.0126 to 0.9874.
        assert b"the labels have 50% (1% to 99%) of the findings" in shown
