"""ChestX-ray14 as NIH ships it: a table of labels, two lists for the split, and the images."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from corpus.formats import cells
from corpus.formats.records import (
    ABSENT,
    NOT_TEST,
    PRESENT,
    TEST,
    ExamRecord,
    File,
    ImageRecord,
    ReadOptions,
    Records,
    Rejected,
    Source,
)
from corpus.formats.tables import Table, squash
from corpus.formats.text import Text
from corpus.formats.view_words import view_in

LAYOUT = "ChestX-ray14"
TABLE_NAME = re.compile(r"data_entry_2017.*\.csv(\.gz)?", re.IGNORECASE)
LISTS = ("test_list.txt", "train_val_list.txt")
FINDINGS = (
    "Atelectasis",
    "Cardiomegaly",
    "Effusion",
    "Infiltration",
    "Mass",
    "Nodule",
    "Pneumonia",
    "Pneumothorax",
    "Consolidation",
    "Edema",
    "Emphysema",
    "Fibrosis",
    "Pleural Thickening",
    "Hernia",
)
SPELLINGS = {
    "image index": [],
    "finding labels": [],
    "patient id": [],
    "patient age": [],
    "patient gender": ["patient sex"],
    "view position": [],
}


def read_chestx_ray14(path: Path, files: list[File], options: ReadOptions) -> Source:
    """`files` are all that came with the table. If no image did, every row is an exam."""
    table = Table(path, SPELLINGS, required=list(SPELLINGS)[:3], encoding=options.encoding)
    # By stem, since copies of the set come as JPEG too.
    images = {f.path.stem: f for f in files if f.path.suffix.lower() in (".png", ".jpg", ".jpeg")}
    lists = [file.path for file in files if file.path.name == "test_list.txt"]
    test = {Path(line.strip()).stem for line in Text(lists[0])} if lists else None

    def used_files() -> Iterator[Path]:
        yield path
        yield from (file.path for file in files if file.path.name in LISTS)
        for _, name in table.column("image index"):
            if image := images.get(name.rpartition(".")[0]):
                yield image.path

    has_images = any(name.rpartition(".")[0] in images for _, name in table.column("image index"))
    every_row = options.keep_missing_images or not has_images
    records = _records(table, images, test, every_row)
    size = table.count_rows() if every_row else len(images)
    return Source(LAYOUT, size, records, used_files=used_files)


def _records(
    table: Table, images: dict[str, File], test: set[str] | None, every_row: bool
) -> Records:
    known = {squash(name) for name in (*FINDINGS, "No Finding")}
    missing = 0
    for row in table:
        cell = row.cells
        stem = cell["image index"].rpartition(".")[0]
        named = {squash(name) for name in cell["finding labels"].split("|")}
        if row.problem or not named <= known:
            yield Rejected(table.where(row), row.problem or "a label is not one of the 14")
        elif stem not in images and not every_row:
            missing += 1
        else:
            exam = ExamRecord(
                table.where(row),
                cell["image index"],
                cell["patient id"],
                sex=cells.SEXES.get(cell["patient gender"].lower(), ""),
                labels={name: PRESENT if squash(name) in named else ABSENT for name in FINDINGS},
            )
            view = view_in(cell["view position"])
            if stem in images:
                exam.images.append(ImageRecord(*images[stem], *view))
            if every_row and view.projection:  # Without an image, nothing else would keep it.
                exam.attributes["view_position"] = view.projection
            if test is not None:
                exam.split = TEST if stem in test else NOT_TEST
            with contextlib.suppress(ValueError):  # A few ages are in the hundreds.
                exam.age = cells.read_age(cell["patient age"])
            yield exam
    if missing:
        yield Rejected(
            table.path.name,
            f"{missing:,} listed images are missing, so their rows were left out; "
            "--keep-missing-images, or the preview, keeps them",
        )
