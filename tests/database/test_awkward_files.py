"""Each file of the test data's `awkward` folder gives the result that its README states."""

import csv

import numpy as np
import pytest
from django.core.management import CommandError

from corpus.images import first_images, load_image
from corpus.models import Exam, Image, Report
from tests.database.building import command

HEART, EFFUSION, RIB, AIR = "cardiomegaly", "pleural effusion", "rib fracture", "pneumothorax"
NORMAL = set()


@pytest.fixture
def ingest(real_data):
    return lambda name: command("ingest", real_data / "awkward" / name, "--dataset", "ward")


@pytest.fixture
def findings(tmp_path):
    def by_exam():
        path = tmp_path / "labels.csv"
        command("labels", "--dataset", "ward", "--trust", "suggestions", "--csv", path)
        header, *rows = csv.reader(path.read_text().splitlines())
        return {
            row[0]: {name for name, cell in zip(header[3:], row[3:], strict=True) if cell != "0"}
            for row in rows
        }

    return by_exam


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("hl7/addendum-by-status.hl7", {"ADD2": {HEART, EFFUSION, RIB}}),
        ("hl7/addendum-with-impression.hl7", {"ADD1": {HEART, EFFUSION, RIB}}),
        ("hl7/preliminary-after-final.hl7", {"PRE": NORMAL}),
        ("hl7/html.hl7", {"K1H": NORMAL}),
        ("hl7/loinc-sections.hl7", {"GDT": NORMAL}),
        ("hl7/wrapped-capitals.hl7", {"WRAPC": NORMAL}),
        ("hl7/hex-utf8.hl7", {"K3U": NORMAL}),
        ("hl7/latin-2.hl7", {"CS1": {HEART}}),
        ("hl7/skip-escape.hl7", {"K2SK": {EFFUSION}}),
        ("hl7/coded-impression.hl7", {"CE": {AIR}}),
        ("hl7/note-segment.hl7", {"NTE1": {AIR}, "NTE2": {AIR}}),
        ("hl7/two-orders.hl7", {"SAME": {HEART, EFFUSION}}),
        ("tables/statuses.csv", {"ST1": {HEART, RIB}, "ST2": NORMAL}),
        ("tables/two-sheets.xlsx", {"SHEET1": NORMAL, "SHEET2": {HEART}}),
        ("tables/escaped-line-break.xlsx", {"ESC": {EFFUSION}, "ESC2": NORMAL, "ESC3": NORMAL}),
        ("text/findings-under-view-header.txt", {"findings-under-view-header": {EFFUSION}}),
        ("text/addendum-above-report.txt", {"addendum-above-report": {RIB}}),
        ("layouts/mimic", {"59000001": NORMAL, "59000002": NORMAL}),
        ("layouts/chexpert-plus", {"patient00007/study1": {EFFUSION}}),
    ],
)
def test_a_report_gives_its_findings(ingest, findings, name, expected):
    assert ingest(name)["rejected"] == []
    assert findings() == expected
    assert Report.objects.filter(is_current=True).count() == len(expected)


@pytest.mark.parametrize("name", ["withdrawn", "pending"])
def test_a_withdrawn_or_pending_report_gives_no_labels(ingest, findings, name):
    ingest(f"hl7/{name}.hl7")
    ingest("hl7/html.hl7")  # A dataset without any report has no label set.
    assert findings().keys() == {"K1H"}


def test_a_name_is_masked_in_any_character_set(ingest):
    ingest("hl7/hex-utf8.hl7")
    ingest("hl7/latin-2.hl7")
    first, second = Report.objects.order_by("pk").values_list("text", flat=True)
    assert "Mrs XXXX has" in first
    assert "XXXX, opłucna" in second


@pytest.mark.parametrize(
    ("name", "cause"), [("formula-without-value", "formula"), ("rounded-id", "rounded")]
)
def test_a_row_that_a_spreadsheet_spoiled_is_rejected(ingest, name, cause):
    with pytest.raises(CommandError, match=f"line 2: .*{cause}"):
        ingest(f"tables/{name}.xlsx")
    assert not Exam.objects.exists()


@pytest.mark.parametrize(
    ("name", "images"),
    [
        ("mimic", [("test", "AP"), ("validation", "PA")]),
        (
            "chexpert-kaggle",
            [("train", "AP"), ("train", ""), ("validation", "AP"), ("validation", "AP")],
        ),
        ("chexpert-plus", [("train", "AP")]),
    ],
)
def test_a_public_set_keeps_its_splits_and_views(ingest, name, images):
    ingest(f"layouts/{name}")
    frontals = Image.objects.filter(view="frontal").order_by("exam__source_id")
    assert list(frontals.values_list("exam__patient__split", "projection")) == images


def greys_of(ingest, name):
    ingest(f"dicom/{name}.dcm")
    return np.asarray(load_image(Image.objects.get()).picture()) / 255


@pytest.mark.parametrize(("name", "power"), [("voi-8-bit", 1), ("voi-signed-start", 2)])
def test_a_voi_lut_shapes_the_ramp(ingest, name, power):
    greys = greys_of(ingest, name).ravel()
    assert greys == pytest.approx(np.linspace(0, 1, greys.size) ** power, abs=0.02)


@pytest.mark.parametrize("name", ["padding", "shutter"])
def test_padding_and_shutters_are_black_and_take_no_greys(ingest, name):
    greys = greys_of(ingest, name)
    assert greys[:, :8].max() == 0
    assert greys[:, 8:].min() < 0.02
    assert greys[:, 8:].max() > 0.98


@pytest.mark.parametrize("name", ["raw-and-processed", "overlay-and-original"])
def test_the_proper_image_is_the_frontal(ingest, name):
    ingest(f"dicom/{name}")
    [images] = first_images(Exam.objects.all()).values()
    assert images["frontal"].name == "2.dcm"


def test_a_knee_is_set_aside(ingest):
    ingest("dicom/knee.dcm")
    assert Image.objects.get().set_aside
    assert not Image.objects.filter(view__in=["frontal", "lateral"]).exists()
