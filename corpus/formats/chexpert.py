"""CheXpert and CheXpert Plus are plain tables, whose paths give the split, patient and exam."""

import re
from collections.abc import Iterator
from pathlib import Path

from corpus.formats.cells import SPLITS

EXAM = re.compile(r"(patient\d+)/study\d+")
IMAGE = re.compile(r"(?:^|/)((train|valid|val|test)/patient\d+/study\d+/\w+)\.\w+$")
# CheXpert Plus names JPEG files, and ships PNG or DICOM files in folders of their own.
FOLDERS = ("", "PNG", "DICOM", "PNG/PNG")
SUFFIXES = (".jpg", ".png", ".dcm")


def official_split(image: str) -> str:
    place = IMAGE.search(image.replace("\\", "/"))
    return SPLITS[place[2]] if place else ""


def places_of(folder: Path, image: str) -> Iterator[Path]:
    """Where a copy may keep an image. Paths begin with the first release's folder name."""
    if place := IMAGE.search(image):
        for inner in FOLDERS:
            for suffix in SUFFIXES:
                yield folder / inner / f"{place[1]}{suffix}"
