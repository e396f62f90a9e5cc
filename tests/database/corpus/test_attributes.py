import numpy as np

from catalog.undoing import request_undo
from corpus.attributes import attribute_columns, attribute_names
from corpus.storing import NO_SUCH_EXAM
from tests.database.building import client_of, run_jobs, url
from tests.database.curation.cohorts.making import ingest_rows


def stored(dataset):
    return {e.source_id: (e.accession, e.attribute_pairs) for e in dataset.exams.all()}


def test_a_later_import_fills_gaps_and_each_undo_takes_back_its_own(dataset, admin):
    def both():
        first = [{"exam_id": "a", "report": "Clear.", "site": "North"}]
        second = [first[0] | {"accession": "A1", "site": "South", "ward": "ICU"}]
        return ingest_rows(dataset, first), ingest_rows(dataset, second)

    def undo(source):
        request_undo(source, admin)
        run_jobs()
        return stored(dataset)

    first, second = both()
    assert stored(dataset) == {"a": ("A1", {"site": "North", "ward": "ICU"})}
    assert undo(second) == {"a": ("", {"site": "North"})}
    assert attribute_names(dataset) == ["site"]
    assert (undo(first), attribute_names(dataset)) == ({}, [])
    first, second = both()
    assert undo(first) == {"a": ("A1", {"site": "South", "ward": "ICU"})}


def test_a_table_of_attributes_alone_adds_to_known_exams_and_makes_none(dataset):
    ingest_rows(dataset, [{"exam_id": "a", "report": "Clear."}])
    rows = [{"exam_id": "a", "site": "North"}, {"exam_id": "b", "site": "South"}]
    source = ingest_rows(dataset, rows, attribute_columns=["site"])
    assert stored(dataset) == {"a": ("", {"site": "North"})}
    assert [each.cause for each in source.rejections.all()] == [NO_SUCH_EXAM]
    assert dataset.exams.get().reports.get().is_current


def test_values_come_in_the_order_asked_for(dataset):
    sites = {"a": "South", "b": "", "c": "North"}
    ingest_rows(dataset, [{"exam_id": e, "report": "Clear.", "site": s} for e, s in sites.items()])
    ids = np.array([dataset.exams.get(source_id=name).pk for name in "cabc"])
    columns = attribute_columns(dataset, ["site", "ward"], ids)
    assert columns["site"].values == ["North", "South"]
    assert columns["site"].texts().tolist() == ["North", "South", "", "North"]
    assert columns["ward"].codes.tolist() == [-1] * 4


def test_an_exam_is_found_by_its_accession_number_and_shows_its_attributes(dataset, admin):
    row = {"exam_id": "a", "accession": "RAD77", "report": "Clear.", "ward": "<b>ICU"}
    ingest_rows(dataset, [row, row | {"exam_id": "b", "accession": "RAD78"}])
    client = client_of(admin)
    [found] = client.get(url("api-exams", dataset), {"search": "RAD77"}).json()["results"]
    assert (found["exam_id"], found["attributes"]) == ("a", {"ward": "<b>ICU"})
    assert "&lt;b&gt;ICU" in client.get(url("exam", dataset, found["id"])).text
