import pytest

from curation.checks.measuring import measure
from curation.ontology.findings import merge_or_retire
from tests.database.building import build_labels, ingest, ingest_paths, ingest_reports, tag
from tests.database.curation.checks.checking import draw, read_and_close

MASS = {"mass": "present"}


def counts(measurement, key):
    [own] = [each.accuracy for each in measurement.findings if each.key == key]
    return own.right, own.missed, own.wrong


def test_an_excluded_exam_misses_its_findings_and_a_hedge_is_not_scored(dataset, curator):
    ingest_reports(dataset, "Alpha.", "Beta.", "Gamma.", "Delta.", "Epsilon.", "Zeta.")
    for text in ("Alpha.", "Beta.", "Epsilon."):
        tag(dataset, curator, text, "mass")
    for text in ("Gamma.", "Zeta."):
        tag(dataset, curator, text, "negative")
    found = {"Alpha.": MASS, "Gamma.": MASS, "Delta.": MASS, "Epsilon.": {"mass": "uncertain"}}
    check = read_and_close(draw(dataset, curator), curator, found)
    measurement = measure(check, build_labels(dataset))
    assert counts(measurement, "mass") == (1, 2, 1)
    assert (measurement.reports, measurement.excluded, measurement.not_scored) == (6, 1, 1)
    assert measurement.overall.f1.value == pytest.approx(2 / 5)


def test_an_enriched_sample_is_weighted_back_to_the_dataset(dataset, curator):
    ingest_reports(dataset, *["Alpha."] * 4, *["Beta."] * 12)
    tag(dataset, curator, "Alpha.", "mass")
    tag(dataset, curator, "Beta.", "negative")
    check = draw(dataset, curator, size=2, enriched=["mass"], per_finding=4)
    read_and_close(check, curator, {"Alpha.": MASS, "Beta.": MASS})
    measurement = measure(check, build_labels(dataset))
    assert counts(measurement, "mass") == (4, 2, 0)
    assert measurement.overall.sensitivity.value == pytest.approx(4 / 16)
    # No positive label lies among the heavy reports, so this is the exact bound for 4 of 4.
    assert measurement.overall.ppv.low == pytest.approx(0.025 ** (1 / 4))


def test_findings_that_were_merged_later_count_as_one(dataset, curator):
    ingest_reports(dataset, "Alpha.")
    tag(dataset, curator, "Alpha.", "mass")
    check = read_and_close(draw(dataset, curator), curator, {"Alpha.": {"nodule": "present"}})
    before = build_labels(dataset)
    assert counts(measure(check, before), "mass") == (0, 0, 1)
    findings = dataset.findings
    merge_or_retire(findings.get(key="nodule"), curator, into=findings.get(key="mass"))
    for label_set in (before, build_labels(dataset)):
        assert counts(measure(check, label_set), "mass") == (1, 0, 0)


def test_labels_from_a_corrected_report_are_not_set_against_the_old_one(dataset, curator):
    ingest_reports(dataset, "Alpha.", "Beta.")
    check = read_and_close(draw(dataset, curator), curator, {"Alpha.": MASS})
    ingest(dataset, [{"exam_id": "e0", "report": "Gamma."}])
    measurement = measure(check, build_labels(dataset))
    assert (measurement.reports, measurement.changed, measurement.overall.missed) == (1, 1, 0)


def test_the_findings_of_a_withdrawn_report_are_not_missed(dataset, curator, tmp_path):
    ingest_reports(dataset, "Alpha.", "Beta.")
    check = read_and_close(draw(dataset, curator), curator, {"Alpha.": MASS})
    (tmp_path / "later.csv").write_text("exam_id,report,status\ne0,Alpha.,withdrawn\n")
    ingest_paths(dataset, tmp_path / "later.csv")
    measurement = measure(check, build_labels(dataset))
    assert (measurement.changed, measurement.overall.missed) == (1, 0)
