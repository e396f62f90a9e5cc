"""Open-i as Kaggle has it: a table of reports, a table of projections, and a folder of images."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from corpus.formats.image_paths import image_inside
from corpus.formats.records import (
    FRONTAL,
    LATERAL,
    UNKNOWN,
    ExamRecord,
    ImageRecord,
    Rejected,
    Source,
)
from corpus.formats.tables import Table

REPORTS, PROJECTIONS = "indiana_reports.csv", "indiana_projections.csv"
# The MeSH and Problems columns are the answer key, and are never read.
SECTIONS = ("indication", "comparison", "findings", "impression")


def read_open_i(folder: Path) -> Source:
    reports = Table(
        folder / REPORTS,
        dict.fromkeys(["uid", *SECTIONS], ()),
        required=["uid", "findings", "impression"],
    )
    return Source(sum(1 for _ in reports), _records(folder, reports))


def report_from_sections(sections: Mapping[str, str]) -> str:
    """One text with headers, or none if the radiologist's own part is empty."""
    if not (sections.get("findings") or sections.get("impression")):
        return ""
    return "\n\n".join(
        f"{name.upper()}: {sections[name]}" for name in SECTIONS if sections.get(name)
    )


def _records(folder: Path, reports: Table) -> Iterator[ExamRecord | Rejected]:
    images: dict[str, list[ImageRecord]] = defaultdict(list)
    if (folder / PROJECTIONS).exists():
        yield from _collect_images(folder, images)
    for row in reports:
        if row.problem:
            yield Rejected(reports.where(row), row.problem)
            continue
        uid, report = row.cells["uid"], report_from_sections(row.cells)
        yield ExamRecord(reports.where(row), uid, report=report, images=images.pop(uid, []))
    for uid, unreported in images.items():
        yield ExamRecord(unreported[0].name, uid, images=unreported)


def _collect_images(folder: Path, images: dict[str, list[ImageRecord]]) -> Iterator[Rejected]:
    fields = ["uid", "filename", "projection"]
    projections = Table(folder / PROJECTIONS, dict.fromkeys(fields, ()), required=fields)
    nested = folder / "images" / "images_normalized"
    image_folder = nested if nested.is_dir() else folder / "images"
    for row in projections:
        if row.problem or not row.cells["filename"]:
            yield Rejected(projections.where(row), row.problem or "the file name is empty")
            continue
        view = row.cells["projection"].lower()
        view = view if view in (FRONTAL, LATERAL) else UNKNOWN
        image = image_inside(image_folder, row.cells["filename"], view)
        if isinstance(image, Rejected):
            yield image
        else:
            images[row.cells["uid"]].append(image)
