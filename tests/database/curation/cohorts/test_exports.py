import contextlib
import csv
import datetime
import io
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import torch
from bs4 import BeautifulSoup

from common.refusal import Refusal
from curation.cohorts.exports import export_cohort
from tests.database.building import (
    build_labels,
    client_of,
    command,
    ingest_for_study,
    tag,
    url,
)
from tests.database.curation.cohorts.making import make_cohort

DOCS = Path(__file__).parents[4] / "docs" / "cohorts.md"


def rows_in(content):
    return list(csv.DictReader(io.StringIO(content.decode())))


def test_both_manifests_hold_the_same_and_keep_unknown_apart_from_absent(ward, admin, monkeypatch):
    monkeypatch.setattr("curation.cohorts.manifests.ROWS_AT_ONCE", 2)
    tag(ward, admin, "Big heart.", "cardiomegaly")
    tag(ward, admin, "Clear.", "negative")
    build_labels(ward)
    cohort, client = make_cohort(ward, ids=["c", "d", "e"]), client_of(admin)
    parquet = client.get(url("api-manifest-parquet", ward, cohort.pk)).getvalue()
    rows = pq.read_table(io.BytesIO(parquet)).to_pylist()
    shown = ("exam_id", "split", "age", "date", "frontal", "attribute_site", "label_cardiomegaly")
    assert [tuple(row[name] for name in shown) for row in rows] == [
        ("c", "train", None, None, None, None, None),
        ("d", "test", 65, datetime.date(2020, 2, 29), None, "South", 1),
        ("e", "test", 64, datetime.date(1969, 12, 31), None, "=East", 0),
    ]
    rows[2]["attribute_site"] = "'=East"  # or a spreadsheet would take it for a formula
    assert rows_in(client.get(url("api-manifest-csv", ward, cohort.pk)).getvalue()) == [
        {name: "" if value is None else str(value) for name, value in row.items()} for row in rows
    ]
    cohort.refresh_from_db()
    assert cohort.is_frozen


def test_label_tables_take_a_cohort(ward, admin, tmp_path):
    cohort, client = make_cohort(ward, "Men", sexes=["M"]), client_of(admin)
    with pytest.raises(Refusal, match="Build a label set first"):
        export_cohort(cohort, admin, "labels.csv", None)
    tag(ward, admin, "Big heart.", "cardiomegaly")
    label_set = build_labels(ward)
    for route in ("api-labels", "api-attributes", "api-chexpert"):
        address = url(route, ward, label_set.pk)
        for query, names in (("", "bd"), (f"?cohort={cohort.pk}", "d")):
            rows = rows_in(client.get(address + query).getvalue())
            assert "".join(row["exam_id"] for row in rows) == names, route
    command("labels", "--dataset=ward", "--cohort=men", f"--csv={tmp_path / 'men.csv'}")
    assert [row["exam_id"] for row in rows_in((tmp_path / "men.csv").read_bytes())] == ["d"]


class Brightness(torch.nn.Module):
    def forward(self, images):
        return images.mean((1, 2, 3))[:, None].expand(-1, 40)


def test_the_lines_on_the_page_load_the_manifest_and_bring_scores_back(dataset, admin, tmp_path):
    ingest_for_study(dataset)
    tag(dataset, admin, "Zebra stripes are normal.", "neutral")
    build_labels(dataset, trust="suggestions")
    cohort, client = make_cohort(dataset, splits=["test"], lateral="any"), client_of(admin)
    page = BeautifulSoup(client.get(url("cohort", dataset, cohort.pk)).text, "html.parser")
    code, commands = (block.text for block in page.select("pre"))
    assert code.replace(f"cohort-{cohort.pk}-", "cohort-1-").strip() in DOCS.read_text()
    download = client.get(url("export-cohort", dataset, cohort.pk))
    name = download["Content-Disposition"].split('"')[1]
    (tmp_path / name).write_bytes(download.getvalue())

    with contextlib.chdir(tmp_path):
        exec(code, {"model": Brightness()})
        scored, validated = (command(*line.split()[1:]) for line in commands.splitlines())
    assert (scored["exams"], scored["rejected"]) == (11, [])
    # The first of the twelve has no lateral, and every third has cardiomegaly.
    found = validated["findings"]["cardiomegaly"]
    assert (found["exams"], found["positives"]) == (11, 3)
