import pytest

from catalog.datasets import create_dataset
from common.refusal import Refusal
from curation.labels import provenance, searches
from curation.labels.label_counts import totals_of
from curation.labels.staleness import why_stale
from curation.ontology.findings import Ontology, merge_or_retire, save_finding
from curation.ontology.ontology_files import export_ontology, import_ontology, shipped_ontology
from curation.visibility import Visible
from tests.database.building import (
    build_labels,
    client_of,
    ingest,
    ingest_reports,
    labels_of,
    run_jobs,
    sentence,
    tag,
    url,
)

REPORTS = {
    "normal": "Clear. Rotated.",
    "covered": "Big heart. Clear.",
    "in part": "Big heart. Untagged.",
    "undecided": "Clear. Untagged.",
    "ambiguous": "Big heart. No change.",
    "hedged": "Infiltrate?",
    "both": "Infiltrate? Pneumonia.",
    "history": "HISTORY: Big heart. FINDINGS: Clear.",
    "only history": "HISTORY: Big heart.",
}
TAGS = {
    "Clear.": "negative",
    "Rotated.": "neutral",
    "Big heart.": "cardiomegaly",
    "No change.": "ambiguous",
}
TAGS |= {"Infiltrate?": "consolidation?", "Pneumonia.": "consolidation"}
HEART, LUNG = {"cardiomegaly": 1}, {"consolidation": 1}
FULLY_COVERED = {"normal": {}, "covered": HEART, "hedged": LUNG, "both": LUNG, "history": {}}


@pytest.fixture
def tagged(dataset, curator):
    rows = [{"exam_id": name, "report": text} for name, text in REPORTS.items()]
    ingest(dataset, [*rows, {"exam_id": "no report", "frontal": 1}])
    for text, says in TAGS.items():
        tag(dataset, curator, text, says)
    return dataset


def test_the_two_policies_include_what_the_paper_includes(tagged):
    assert labels_of(build_labels(tagged, policy="fully-covered")) == FULLY_COVERED
    any_hit = build_labels(tagged)
    assert labels_of(any_hit) == FULLY_COVERED | {"in part": HEART}
    totals = totals_of(any_hit)
    assert (totals.exams, totals.normal, totals.abnormal) == (6, 2, 4)
    assert totals.labels_on == [4, 0, 0]


@pytest.mark.parametrize(
    ("uncertain", "hedged"), [("absent", {}), ("masked", {"consolidation": ""})]
)
def test_uncertain_findings_follow_the_option_and_present_beats_them(tagged, uncertain, hedged):
    labels = labels_of(build_labels(tagged, uncertain=uncertain))
    assert (labels["hedged"], labels["both"]) == (hedged, LUNG)


def test_unknowns_are_masked_only_in_partly_covered_exams(tagged):
    labels = labels_of(build_labels(tagged, mask_unknowns=True))
    assert sorted(map(str, labels["in part"].values())) == [""] * 39 + ["1"]
    assert labels["covered"] == HEART


def test_suggestions_count_only_when_trusted_and_never_against_a_tag(dataset, curator):
    ingest_reports(dataset, "Cardiomegaly.", "Small effusion.")
    tag(dataset, curator, "Small effusion.", "negative")
    assert labels_of(build_labels(dataset)) == {"e1": {}}
    trusting = build_labels(dataset, trust="suggestions")
    assert labels_of(trusting) == {"e0": HEART, "e1": {}}
    assert totals_of(trusting).exams_on == [1, 0, 1]


def test_a_set_never_changes_and_a_comparison_names_the_decision(tagged, curator):
    old = build_labels(tagged)
    before = labels_of(old)
    assert why_stale(old, Visible(curator, tagged)) == []
    tag(tagged, curator, "Untagged.", "nodule")
    ingest(tagged, [{"exam_id": "normal", "report": "Big heart."}])
    assert why_stale(old, Visible(curator, tagged)) == ["1 new tag", "new or amended reports"]
    sides = provenance.OpenLabelSet(old), provenance.OpenLabelSet(build_labels(tagged))
    assert labels_of(old) == before
    changed = tagged.exams.filter(pk__in=provenance.changed_exams(*sides, ()).tolist())
    assert {exam.source_id for exam in changed} == {"normal", "in part", "undecided"}
    change = provenance.explain_changes(*sides, [changed.get(source_id="in part").pk]).popitem()[1]
    assert change.labels == [("nodule", "absent", "present")]
    [(then, now)] = change.decisions
    assert (then.says, now.says, now.by[:16]) == ("undecided", "nodule", "tagged by tagger")


def test_renaming_merging_and_retiring_lose_no_tag(tagged, admin):
    heart, lung = (tagged.findings.get(key=key) for key in ("cardiomegaly", "consolidation"))
    heart.name = "large heart"
    save_finding(heart, admin)
    merge_or_retire(lung, admin, into=heart)
    with pytest.raises(Refusal):
        merge_or_retire(heart, admin, into=lung)
    assert labels_of(build_labels(tagged))["both"] == {"large heart": 1}
    merge_or_retire(heart, admin, retired=True)
    assert labels_of(build_labels(tagged))["both"] == {}
    merge_or_retire(heart, admin)
    merge_or_retire(lung, admin)
    labels = labels_of(build_labels(tagged))
    assert (labels["both"], labels["covered"]) == (LUNG, {"large heart": 1})


def test_a_term_added_in_the_browser_changes_suggestions(dataset, curator):
    ingest_reports(dataset, "Cor bovinum.", "No cor bovinum.")
    heart = dataset.findings.get(key="cardiomegaly")
    client_of(curator).post(
        url("finding", dataset, heart.pk), {"name": heart.name, "terms": "cor bovinum"}
    )
    assert labels_of(build_labels(dataset, trust="suggestions")) == {"e0": HEART, "e1": {}}


def test_an_exported_ontology_imports_whole_and_another_can_replace_it(dataset, admin):
    merge_or_retire(
        dataset.findings.get(key="mass"), admin, into=dataset.findings.get(key="nodule")
    )
    other = create_dataset("Other", None)
    import_ontology(other, export_ontology(dataset).encode(), None)
    assert export_ontology(other) == export_ontology(dataset)
    assert Ontology(other).successors["mass"] == "nodule"
    import_ontology(other, shipped_ontology("chestx-ray14"), None, replace=True)
    assert len(Ontology(other).live) == 13  # Mass stays merged.
    with pytest.raises(Refusal, match="itself"):
        import_ontology(other, b'[[findings]]\nkey="a"\nname="a"\nmerged_into="a"', None)


def test_label_noise_comes_from_the_checked_search_and_not_from_tags(dataset, curator):
    ingest_reports(
        dataset, "Edema.", "Mild edema. Mass.", "Some edema.", "No edema.", "Leg pain and edema."
    )
    tag(dataset, curator, "Edema.", "pulmonary-edema")
    tag(dataset, curator, "Mass.", "mass")
    search = searches.create_search(
        dataset, curator, dataset.findings.get(key="pulmonary-edema"), "edema"
    )
    run_jobs()
    false_hit = search.hits.get(sentence=sentence(dataset, "Leg pain and edema."))
    searches.check_hits(search, curator, [hit.pk for hit in search.hits.all()], [false_hit.pk])
    assert searches.label_noise(search, build_labels(dataset), Visible(curator, dataset)) == (
        (2, 3),
        (1, 2),
    )


def test_text_stays_text_in_pages_and_spreadsheets(dataset, admin):
    ingest(dataset, [{"exam_id": "=1+1", "report": "Mass <script>alert(1)</script>"}])
    label_set, client = build_labels(dataset, trust="suggestions"), client_of(admin)
    assert b"\n'=1+1," in client.get(url("download-labels", dataset, label_set.pk)).getvalue()
    for address in (url("sentences", dataset), url("exam", dataset, dataset.exams.get().pk)):
        assert b"&lt;script&gt;alert" in client.get(address).content
