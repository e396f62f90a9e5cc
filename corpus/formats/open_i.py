"""Open-i as Kaggle has it: a table of reports, a table of projections, and a folder of images."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from corpus.formats.image_paths import image_inside
from corpus.formats.records import ExamRecord, ImageRecord, Records, Rejected, Source
from corpus.formats.tables import Table
from corpus.formats.view_words import view_in
from corpus.report_text.sections import SECTION_ORDER, report_from_sections

REPORTS, PROJECTIONS = "indiana_reports.csv", "indiana_projections.csv"


def read_open_i(folder: Path, encoding: str = "") -> Source:
    # The MeSH and Problems columns are the answer key, and are never read.
    fields = dict.fromkeys(["uid", *SECTION_ORDER], ())
    reports = Table(folder / REPORTS, fields, ["uid", "findings", "impression"], encoding=encoding)
    images: dict[str, list[ImageRecord]] = defaultdict(list)
    rejected: list[Rejected] = []
    if (folder / PROJECTIONS).exists():
        rejected += _collect_images(folder, images, encoding)
    used = [folder / REPORTS, folder / PROJECTIONS]
    used += [image.path for own in images.values() for image in own]
    records = itertools.chain(rejected, _records(reports, images))
    return Source("Open-i's tables", reports.count_rows(), records, used_files=lambda: used)


def _records(reports: Table, images: dict[str, list[ImageRecord]]) -> Records:
    for row in reports:
        if row.problem:
            yield Rejected(reports.where(row), row.problem)
            continue
        uid = row.cells["uid"]
        report = report_from_sections(row.cells)
        yield ExamRecord(reports.where(row), uid, report=report, images=images.pop(uid, []))
    for uid, unreported in images.items():
        yield ExamRecord(unreported[0].name, uid, images=unreported)


def _collect_images(
    folder: Path, images: dict[str, list[ImageRecord]], encoding: str
) -> Iterator[Rejected]:
    fields = ["uid", "filename", "projection"]
    projections = Table(folder / PROJECTIONS, dict.fromkeys(fields, ()), fields, encoding=encoding)
    nested = folder / "images" / "images_normalized"
    image_folder = nested if nested.is_dir() else folder / "images"
    for row in projections:
        if row.problem or not row.cells["filename"]:
            yield Rejected(projections.where(row), row.problem or "the file name is empty")
            continue
        image = image_inside(image_folder, row.cells["filename"], view_in(row.cells["projection"]))
        if isinstance(image, Rejected):
            yield image
        else:
            images[row.cells["uid"]].append(image)
