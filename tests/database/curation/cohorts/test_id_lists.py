import pytest

from curation.cohorts.id_lists import EXAMS, match_file
from tests.database.curation.cohorts.making import ingest_rows


@pytest.mark.parametrize(
    ("heading", "exams", "unmatched"),
    [("Accession Number", {"1", "9"}, ["1"]), ("exam_id", {"1", "2", "9"}, [])],
)
def test_a_lists_heading_says_whether_its_numbers_are_accession_numbers(
    dataset, tmp_path, heading, exams, unmatched
):
    accessions = {1: 2, 2: 3, 9: ""}
    ingest_rows(dataset, [{"exam_id": n, "accession": a, "mass": 1} for n, a in accessions.items()])
    path = tmp_path / "list.csv"
    path.write_text(f"{heading}\n1\n2\n9\n")
    listed = match_file(dataset, path, EXAMS)
    named = dataset.exams.filter(pk__in=listed.exams.tolist()).values_list("source_id", flat=True)
    assert (set(named), listed.unmatched) == (exams, unmatched)
