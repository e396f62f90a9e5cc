"""From a wanted exam to what can be stored of it. It runs in threads, and uses no database."""

import dataclasses
from dataclasses import dataclass, field

import pydicom

from catalog.fetching.dicomweb import DicomWeb, FoundStudy
from catalog.fetching.studies import NO_RADIOGRAPH, Unfetchable, files_of, find_study
from catalog.fetching.transport import Fault, Incomplete
from catalog.fetching.wanted import WantedExam
from common.refusal import Refusal
from corpus.formats.cells import read_uid
from corpus.formats.checks import checked_records
from corpus.formats.dicom_headers import exam_record, report_record
from corpus.formats.dicom_reports import is_structured_report
from corpus.formats.dicom_values import text_of
from corpus.formats.records import ExamRecord, Rejected, Source
from corpus.identity import patient_key, pseudonym_of, unpadded_pseudonym
from corpus.image_intake import keep_dicom
from corpus.removed import REMOVED, RemovedIds
from corpus.report_text.sentences import split_report
from corpus.storing import Arrival

ANOTHER_PATIENT = "the archive has it under another patient than the exam's"
NO_PATIENT = "the archive names no patient for it, so it cannot be matched to the exam's"
ZEROS = f"{ANOTHER_PATIENT}: the two ids differ in leading zeros, which spreadsheets drop"
ANOTHER_SEX = "the exam has no patient id to compare, and the archive's patient is of the other sex"
TRY_AGAIN = "; another fetch will try again"
ANOTHER_STUDY = "the archive sent a file of another study"


@dataclass
class Fetched:
    exam: WantedExam
    arrivals: list[Arrival] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)  # why it, or some of its files, were refused
    failure: str = ""  # how the archive failed, if that may have nothing to do with this exam


@dataclass(frozen=True)
class Intake:
    removed: RemovedIds
    keeps_non_chest: bool

    def fetch(self, web: DicomWeb, exam: WantedExam) -> Fetched:
        try:
            study = find_study(web, exam)
            # Each file is checked again. This spares retrieving someone else's images.
            stated = ExamRecord("", exam.exam_id, study.patient_id, study_uid=study.uid)
            if study.patient_id and (cause := self._why_refused(exam, stated)):
                raise Unfetchable(cause)
            files = files_of(web, study, exam.wants_report)
        except Unfetchable as cause:
            return Fetched(exam, causes=[str(cause)])
        except Fault as fault:
            failure = "" if isinstance(fault, Incomplete) else str(fault)
            return Fetched(exam, causes=[f"{fault}{TRY_AGAIN}"], failure=failure)

        fetched = Fetched(exam)
        for number, file in enumerate(files):
            web.raise_if_stopped()
            try:
                fetched.arrivals.append(self._arrival(exam, study, file, number))
            except Refusal as cause:
                fetched.causes.append(str(cause))
        if all(map(is_structured_report, files)):
            fetched.causes.append(NO_RADIOGRAPH)
        return fetched

    def _arrival(
        self, exam: WantedExam, study: FoundStudy, file: pydicom.Dataset, number: int
    ) -> Arrival:
        is_report = is_structured_report(file)
        record = (report_record if is_report else exam_record)(file, exam.exam_id, exam.exam_id)
        record = dataclasses.replace(record, exam_id=exam.exam_id)
        if cause := self._why_refused(exam, record):
            raise Refusal(cause)
        if study.patient_id not in ("", record.patient_id):
            raise Refusal(ANOTHER_PATIENT)
        if record.study_uid != study.uid:
            raise Refusal(ANOTHER_STUDY)
        [checked] = checked_records([Source("", 1, iter([record]))])
        if isinstance(checked, Rejected):
            raise Refusal(checked.cause)
        if is_report:
            return Arrival(checked, split_report(checked.report))
        name = f"{read_uid(text_of(file, 'SOPInstanceUID')) or number}.dcm"
        return Arrival(checked, [], [keep_dicom(file, name, self.keeps_non_chest)])

    def _why_refused(self, exam: WantedExam, record: ExamRecord) -> str:
        if not exam.has_patient_id:
            if self.removed.removal_of(record):
                return REMOVED
            return ANOTHER_SEX if {exam.sex, record.sex} == {"F", "M"} else ""
        if not record.patient_id:
            return NO_PATIENT
        pseudonym = pseudonym_of(patient_key(record.patient_id, ""))
        if pseudonym == exam.pseudonym:
            return ""
        unpadded = unpadded_pseudonym(record.patient_id) or pseudonym
        return ZEROS if unpadded == (exam.unpadded or exam.pseudonym) else ANOTHER_PATIENT
