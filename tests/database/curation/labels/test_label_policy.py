import pytest

from common.refusal import Refusal
from curation.labels import provenance
from curation.labels.label_counts import totals_of
from curation.labels.staleness import why_stale
from curation.ontology.findings import merge_or_retire, save_finding
from curation.visibility import Visible
from tests.database.building import build_labels, ingest, ingest_reports, labels_of, tag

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
