"""MIMIC-CXR's tree: pPATIENT/sEXAM.txt for a report, and pPATIENT/sEXAM/ for its images."""

import re

from common.refusal import Refusal
from corpus.formats.records import ExamRecord, File, ImageRecord, Records, Rejected, Source
from corpus.formats.report_files import report_in
from corpus.formats.tables import Table
from corpus.formats.views import View, view_in

PATH = re.compile(r"/p(\d+)/s(\d+)(?:\.txt|/[^/]+\.(dcm|jpg))$")
OWN_TABLE = re.compile(r"(mimic-)?cxr-.*\.csv(\.gz)?")


def belongs_to_mimic(file: File) -> bool:
    return bool(PATH.search(file.path.as_posix()) or OWN_TABLE.fullmatch(file.path.name))


def read_mimic_cxr(files: list[File]) -> Source:
    views: dict[str, View] = {}
    for file in files:
        if "metadata" in file.path.name:
            table = Table(file.path, {"dicom_id": [], "view position": []}, ["dicom_id"])
            views |= {row.cells["dicom_id"]: view_in(row.cells["view position"]) for row in table}
    return Source("MIMIC-CXR's folders", len(files), _records(files, views))


def _records(files: list[File], views: dict[str, View]) -> Records:
    for file in files:
        if place := PATH.search(file.path.as_posix()):
            exam = ExamRecord(file.name, place[2], place[1])
            try:
                if place[3]:
                    exam.images.append(ImageRecord(*file, *views.get(file.path.stem, View())))
                else:
                    # Every line begins with a space.
                    exam.report = report_in(file).replace("\n ", "\n")
            except Refusal as cause:
                yield Rejected(file.name, str(cause))
            else:
                yield exam
