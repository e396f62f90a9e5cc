"""MIMIC-CXR's tree: pPATIENT/sEXAM.txt for a report, and pPATIENT/sEXAM/ for its images."""

import re
from pathlib import Path

from common.refusal import Refusal
from corpus.formats.cells import read_split
from corpus.formats.records import (
    UNKNOWN,
    ExamRecord,
    File,
    ImageRecord,
    Records,
    Rejected,
    Source,
)
from corpus.formats.report_files import report_in
from corpus.formats.tables import Table
from corpus.formats.view_words import View, view_in

PATH = re.compile(r"/p(?P<patient>\d+)/s(?P<exam>\d+)(?:\.txt|/[^/]+\.(?P<image>dcm|jpg|png))$")
OWN_TABLE = re.compile(r"mimic-cxr-.*(metadata|split)\.csv(\.gz)?")
METADATA = {"dicom_id": [], "view position": [], "view code": ["ViewCodeSequence_CodeMeaning"]}


def read_mimic_cxr(files: list[File], encoding: str) -> Source:
    own = [file for file in files if PATH.search(file.path.as_posix())]
    used = [file.path for file in own]
    views: dict[str, View] = {}
    splits: dict[str, str] = {}
    for file in files:
        if table := OWN_TABLE.fullmatch(file.path.name):
            used.append(file.path)
            if table[1] == "metadata":
                views.update(_views_by_image(file.path))
            else:
                splits.update(_splits_by_patient(file.path))
    layout = "MIMIC-CXR's folders" if splits else "MIMIC-CXR's folders, without its table of splits"
    return Source(layout, len(own), _records(own, views, splits, encoding), used_files=lambda: used)


def _views_by_image(path: Path) -> dict[str, View]:
    views = {}
    for row in Table(path, METADATA, required=["dicom_id"]):
        view = view_in(row.cells["view position"])
        if view.view == UNKNOWN:
            view = view_in(row.cells["view code"])
        views[row.cells["dicom_id"]] = view
    return views


def _splits_by_patient(path: Path) -> dict[str, str]:
    table = Table(path, {"subject_id": [], "split": []}, required=["subject_id", "split"])
    splits = {}
    for row in table:
        try:
            splits[row.cells["subject_id"]] = read_split(row.cells["split"])
        except ValueError as error:
            raise Refusal(f"{table.where(row)}: {error}.") from None
    return splits


def _records(
    files: list[File], views: dict[str, View], splits: dict[str, str], encoding: str
) -> Records:
    for file in files:
        if place := PATH.search(file.path.as_posix()):
            patient = place["patient"]
            exam = ExamRecord(file.name, place["exam"], patient, split=splits.get(patient, ""))
            try:
                if place["image"]:
                    exam.images.append(ImageRecord(*file, *views.get(file.path.stem, View())))
                else:
                    # Every line begins with a space.
                    exam.report = report_in(file, encoding).replace("\n ", "\n")
            except Refusal as cause:
                yield Rejected(file.name, str(cause))
            else:
                yield exam
