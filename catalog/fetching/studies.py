"""Finding an exam's one study in the archive, and getting all its radiographs or none."""

import pydicom

from catalog.fetching.dicomweb import DicomWeb, FoundInstance, FoundStudy, is_literal
from catalog.fetching.transport import Incomplete
from catalog.fetching.wanted import WantedExam
from corpus.formats.cells import read_uid
from corpus.formats.dicom_headers import RADIOGRAPHS
from corpus.formats.dicom_reports import REPORT_CLASSES
from corpus.formats.dicom_values import numbers_of, text_of

MOST_FILES_IN_ONE_ANSWER = 8
MAX_FILES = 50
LONGEST_ACCESSION = 16
WILDCARD = 'its id holds one of * ? \\ , " so a search for it could match other exams'
NOT_FOUND = "the archive has no study with this accession number or study UID"
SEVERAL = "the archive has several studies with this accession number; give the exam's study UID"
NO_RADIOGRAPH = "its study in the archive holds no radiograph"
TOO_MANY = f"its study in the archive has over {MAX_FILES} images, the limit"
PARTIAL = "the archive sent only a part of its study, so none was kept"


class Unfetchable(Exception):
    """The archive has answered, and has nothing that this exam can take. The message says why."""


def find_study(web: DicomWeb, exam: WantedExam) -> FoundStudy:
    # A table's exam id may be either.
    uid = exam.study_uid or read_uid(exam.exam_id)
    found = web.studies_with_uid(uid) if uid else []
    if not found and not exam.study_uid:
        accession = exam.accession or exam.exam_id
        if not is_literal(accession):
            raise Unfetchable(WILDCARD)
        if accession != uid or len(accession) <= LONGEST_ACCESSION:
            found = web.studies_with_accession(accession)
    if len(found) != 1:
        raise Unfetchable(SEVERAL if found else NOT_FOUND)
    return found[0]


def files_of(web: DicomWeb, study: FoundStudy, with_reports: bool) -> list[pydicom.Dataset]:
    """In the order in which they were taken. With a part, the wrong frontal could be chosen."""
    modalities = {*RADIOGRAPHS, "SR"} if with_reports else set(RADIOGRAPHS)
    is_small = 0 < (study.instances or 0) <= MOST_FILES_IN_ONE_ANSWER
    files: list[pydicom.Dataset] = []
    is_whole = False
    # One request serves the usual study. A CT under the same number must not come with it.
    if is_small and study.modalities and study.modalities <= modalities:
        files, is_whole = web.whole_study(study)
    by_uid = {text_of(file, "SOPInstanceUID"): file for file in files}
    if not is_whole:
        listed = web.instances_of(study)
        wanted = [each for each in listed if _is_wanted(each, modalities)]
        if len(wanted) > MAX_FILES:
            raise Unfetchable(TOO_MANY)
        if len(listed) < (study.instances or 0):
            raise Incomplete(PARTIAL)
        for instance in wanted:
            if instance.uid not in by_uid:
                by_uid[instance.uid] = _retrieved(web, study, instance)
    # A search need not name an instance's modality.
    files = [file for file in by_uid.values() if text_of(file, "Modality").upper() in modalities]
    return sorted(files, key=_place)


def _is_wanted(instance: FoundInstance, modalities: set[str]) -> bool:
    if instance.modality == "SR" and instance.sop_class not in ("", *REPORT_CLASSES):
        return False
    return instance.modality in modalities


def _retrieved(web: DicomWeb, study: FoundStudy, instance: FoundInstance) -> pydicom.Dataset:
    file = web.instance(study, instance)
    if file is None or text_of(file, "SOPInstanceUID") != instance.uid:
        raise Incomplete(PARTIAL)
    return file


def _place(file: pydicom.Dataset) -> tuple[list[float], list[float], str]:
    series, instance = (numbers_of(file, name) for name in ("SeriesNumber", "InstanceNumber"))
    return series, instance, text_of(file, "SOPInstanceUID")
