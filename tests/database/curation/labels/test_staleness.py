from corpus.deleting import delete_reports
from corpus.embargoes import impose_embargo
from curation.labels.staleness import why_stale
from curation.visibility import Visible
from tests.database.building import build_labels, ingest, tag
from tests.database.curation.helpers import in_splits, refresh


def test_a_set_is_stale_once_a_report_has_gone_but_only_to_those_who_may_see_it(
    dataset, curator, admin
):
    ingest(dataset, in_splits(test=["Beta.", "Gamma."], train=["Alpha."]))
    label_set = build_labels(dataset)
    impose_embargo("study", curator, dataset, "test")
    tag(dataset, admin, "Gamma.", "mass")
    delete_reports(dataset, [dataset.exams.get(source_id="test-0").reports.get().pk])
    refresh(dataset)
    assert why_stale(label_set, Visible(admin, dataset)) == [
        "1 new tag",
        "withdrawn, removed or changed reports",
    ]
    assert why_stale(label_set, Visible(curator, dataset)) == []
