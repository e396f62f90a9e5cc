"""A result page opens with what its figures mean."""

from django.template.loader import render_to_string

from common.bars import Bar, largest_counts
from corpus.embargoes import impose_embargo
from curation.labels import searches
from review.agreement_overview import overview_of
from review.stats.agreement import FindingAgreement
from tests.database.building import (
    build_labels,
    client_of,
    ingest,
    ingest_reports,
    run_jobs,
    tag,
    url,
)
from tests.database.curation.helpers import in_splits, text_of
from training.comparison import ComparedFinding, Comparison


def test_bars_are_the_largest_counts_against_the_first():
    bars = largest_counts([("a", 500), ("none", 0), ("b", 2000)])
    assert bars == [Bar("b", 1, "2,000"), Bar("a", 0.25, "500")]
    assert 'width="25.0%"' in render_to_string("parts/bars.html", {"bars": bars})


def test_a_label_set_and_its_changes_rest_only_on_what_the_user_may_see(dataset, admin, curator):
    reports = in_splits(train=["Alpha.", "Beta.", "Gamma.", "Delta."], test=["Beta.", "Omega."])
    ingest(dataset, reports)
    tag(dataset, admin, "Alpha.", "mass")
    tag(dataset, admin, "Delta.", "neutral")
    tag(dataset, admin, "Gamma.", "neutral")
    old = build_labels(dataset)
    tag(dataset, admin, "Alpha.", "nodule")
    tag(dataset, admin, "Beta.", "nodule")
    tag(dataset, admin, "Gamma.", "ambiguous")
    new = build_labels(dataset)
    impose_embargo("study", curator, dataset, "test")

    def compared(user):
        return client_of(user).get(url("compare-label-sets", dataset, new.pk), {"with": old.pk})

    def opening(user):
        return text_of(client_of(user).get(url("label-set", dataset, new.pk)))

    page = compared(admin)
    assert (
        "4 exams changed. The newer set adds 2, leaves out 1 and gives other labels to 1."
        in text_of(page)
    )
    assert [(bar.name, bar.text) for bar in page.context["bars"]] == [
        ("nodule", "3"),
        ("mass", "1"),
    ]
    assert "3 exams changed. The newer set adds 1, leaves out 1" in text_of(compared(curator))
    assert (
        "labels for 4 of 6 exams. 1 (25%) of them has no reported finding, "
        "and the commonest is nodule (3)."
    ) in opening(admin)
    assert "labels for 3 of 4 exams" in opening(curator)
    assert "the commonest is nodule (2)." in opening(curator)


def test_a_label_set_without_exams_says_how_to_get_some(dataset, admin):
    ingest_reports(dataset, "Alpha.")
    page = text_of(client_of(admin).get(url("label-set", dataset, build_labels(dataset).pk)))
    assert "labels for no exam" in page
    assert "tag some" in page


def test_a_label_set_says_when_undecided_sentences_count_as_absent(dataset, admin):
    ingest_reports(dataset, "Alpha. Pneumothorax.", "Alpha.")
    tag(dataset, admin, "Alpha.", "mass")

    def page(**options):
        label_set = build_labels(dataset, **options)
        return text_of(client_of(admin).get(url("label-set", dataset, label_set.pk)))

    assert "1 of these exams has undecided sentences" in page()
    assert "of these exams has undecided" not in page(mask_unknowns=True)


def test_missed_findings_open_with_the_finding_that_is_missed_most(dataset, curator):
    ingest_reports(dataset, "Mass.", "Edema.", "Mild edema. Mass.", "Some edema.", "Bad edema.")
    tag(dataset, curator, "Edema.", "pulmonary-edema")
    tag(dataset, curator, "Mass.", "mass")
    for key, words in (("mass", "mass"), ("pulmonary-edema", "edema")):
        search = searches.create_search(dataset, curator, dataset.findings.get(key=key), words)
        run_jobs()
        searches.check_hits(search, curator, [hit.pk for hit in search.hits.all()], [])
    label_set = build_labels(dataset)
    page = text_of(client_of(curator).get(url("label-noise", dataset)))
    assert f"edema in 4 exams, and label set {label_set.pk} has it in 1 of them (25%)" in page


def test_an_import_says_what_it_added_and_when_that_was_nothing(dataset, admin):
    def opening():
        ingest_reports(dataset, "Alpha.", "Beta.")
        return text_of(
            client_of(admin).get(url("import", dataset, dataset.imports.latest("pk").pk))
        )

    assert "added 2 reports and 0 images, and 2 exams are new. Nothing was rejected." in opening()
    assert "added no exam, report or image" in opening()


def test_one_run_is_called_better_only_beyond_chance_for_that_many_findings():
    def finding(name, difference, p, positives=20):
        return ComparedFinding(
            first=0.8,
            second=0.8 - difference,
            difference=difference,
            p=p,
            number=1,
            name=name,
            positives=positives,
        )

    # Three findings can be judged, so each needs a p under 0.05 / 3.
    findings = [
        finding("up", 0.1, 0.016),
        finding("lucky", 0.1, 0.017),
        finding("down", -0.1, 0.001),
        finding("rare", 0.3, 0.001, positives=4),
    ]
    comparison = Comparison(100, findings, [])
    assert (len(comparison.judged), comparison.better, comparison.worse) == (3, ["up"], ["down"])


def test_agreement_counts_only_the_differences_that_were_shown():
    def row(finding, readers, verdict, model=0.9):
        return FindingAgreement.model_construct(
            finding=finding, readers_aar=readers, model_aar=model, verdict=verdict
        )

    summary = overview_of(
        [
            row("mass", 0.9, "agrees more; non-inferior at a margin of 0.05"),
            row("edema", 0.7, "no difference shown after Holm's correction"),
            row("nodule", 0.8, "no verdict: too few cases (under 50)"),
            row("hernia", 0.95, "", model=None),
        ]
    )
    assert "between 70% of the time (edema) and 95% (hernia)" in summary.headline
    assert summary.figures == (
        "In 1 of 3 comparisons, the model agreed with the radiologists more than they did with "
        "each other. In 1 of 3 comparisons, the model was not shown to agree more or less than "
        "the radiologists did. In 1 of 3 comparisons, the model cannot be judged, for the reason "
        "in the table."
    )
    assert "no result" in overview_of([row("mass", None, "", model=None)]).headline
