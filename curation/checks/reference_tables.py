"""A reference that comes as a table: a row for each exam, and a column for each finding."""

from dataclasses import dataclass
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Min
from django.utils import timezone

from accounts.audit import audit
from accounts.models import Dataset, User
from common.bulk import Among
from common.refusal import Refusal
from common.uploads import on_disk
from corpus.formats import records
from corpus.formats.label_columns import label_in
from corpus.formats.tables import Row, Table, squash
from corpus.models import Report
from curation.checks.drawing import MAX_REPORTS, named_check
from curation.checks.models import NOT_ANSWERED, LabelCheck, ReportReading, SampledReport
from curation.checks.reading import locked_open
from curation.language.decisions import PRESENT, UNCERTAIN
from curation.ontology.findings import Ontology

MAX_BYTES = 64 * 2**20
ID_NAMES = ["accession", "accession number", "case", "exam", "study_id", "uid"]
NOT_FINDINGS = ("report", "patientid", "split", "")
ANSWERS = {records.PRESENT: PRESENT, records.UNCERTAIN: UNCERTAIN, records.BLANK: NOT_ANSWERED}


@dataclass
class ReferenceTable:
    findings: dict[str, dict[str, str]]  # by exam id, as a reading has them
    lines: dict[str, int]
    unknown_columns: list[str]


@dataclass
class Upload:
    label_check: LabelCheck
    reports: int
    unmatched_lines: list[int]  # of exams that have no report here, or are not in the sample
    unknown_columns: list[str]


def check_from_table(dataset: Dataset, by: User, name: str, file: UploadedFile) -> Upload:
    """A closed check of the table's own exams."""
    check = LabelCheck(dataset=dataset, name=name, created_by=by, closed_at=timezone.now())
    check.findings = [finding.key for finding in Ontology(dataset).live]
    table = _read_upload(check, file)
    with transaction.atomic():
        if named_check(check):
            raise Refusal(f"There is a label check named {name} already.")
        exams = dataset.exams.filter(Among("source_id", table.findings))
        reports = list(Report.objects.filter(exam__in=exams, is_current=True).order_by("pk"))
        check.size = len(reports)
        # The same reports are no more independent for being uploaded again.
        earlier = dataset.label_checks.filter(sample__report__exam__in=exams)
        check.errors_seen_at = earlier.aggregate(first=Min("errors_seen_at"))["first"]
        check.save()
        stratum = check.strata.create(population=len(reports))
        SampledReport.objects.bulk_create(
            SampledReport(label_check=check, stratum=stratum, report=report, position=position)
            for position, report in enumerate(reports)
        )
        return _store(check, by, table)


def upload_readings(check: LabelCheck, by: User, file: UploadedFile) -> Upload:
    """Answers for a drawn sample, as `by`'s own. Empty cells leave their earlier answers."""
    table = _read_upload(check, file)
    with transaction.atomic():
        return _store(locked_open(check), by, table)


def _store(check: LabelCheck, by: User, table: ReferenceTable) -> Upload:
    sample = dict(check.sample.values_list("report__exam__source_id", "pk"))
    matched = [exam for exam in table.findings if exam in sample]
    if not matched:
        raise Refusal("No exam id in the table is that of a report here, so nothing was stored.")
    own = ReportReading.objects.filter(sampled__label_check=check, user=by, is_adjudication=False)
    earlier = dict(own.values_list("sampled", "findings"))
    readings = []
    for exam in matched:
        before = earlier.get(sample[exam])
        findings = _filled_in(table.findings[exam], before)
        if findings != before:
            readings.append(
                ReportReading(sampled_id=sample[exam], user=by, findings=findings, is_uploaded=True)
            )
    ReportReading.objects.bulk_create(readings, batch_size=1000)
    audit(by, check.dataset, "reference uploaded", label_check=check.pk, reports=len(matched))
    unmatched = [line for exam, line in table.lines.items() if exam not in sample]
    return Upload(check, len(matched), unmatched, table.unknown_columns)


def _filled_in(findings: dict[str, str], before: dict[str, str] | None) -> dict[str, str]:
    if before is None:
        return findings
    filled = {}
    for key, answer in findings.items():
        if answer != NOT_ANSWERED:
            filled[key] = answer
        elif key in before:
            filled[key] = before[key]
    return filled


def _read_upload(check: LabelCheck, file: UploadedFile) -> ReferenceTable:
    if (file.size or 0) > MAX_BYTES:
        raise Refusal(f"The file is over {MAX_BYTES // 2**20} MiB, the limit.")
    names = Ontology(check.dataset).names
    with on_disk(file) as path:
        return read_reference_table(path, {key: names[key] for key in check.findings})


def read_reference_table(path: Path, names: dict[str, str]) -> ReferenceTable:
    """`names` has each finding's name by its key. A column may go by either."""
    table = Table(path, {"exam_id": ID_NAMES}, ["exam_id"])
    keys = {squash(key): key for key in names} | {squash(name): key for key, name in names.items()}
    columns: dict[str, int] = {}
    result = ReferenceTable({}, {}, [])
    for index, name in enumerate(table.header):
        key = keys.get(squash(name))
        if key in columns:
            raise Refusal(f"{path.name} has two columns for {names[key]}.")
        if key:
            columns[key] = index
        elif index != table.columns["exam_id"] and squash(name) not in NOT_FINDINGS:
            result.unknown_columns.append(name)
    if not columns:
        raise Refusal(f"No column of {path.name} is named after a finding of this dataset.")
    for row in table:
        exam = row.cells["exam_id"]
        if not exam:
            raise Refusal(f"{table.where(row)}: {row.problem or 'the exam id is empty'}.")
        findings = _findings_in(table, row, columns, names)
        if list(findings.values()) == [NOT_ANSWERED] * len(names):
            continue  # No one has read this report yet.
        if result.findings.setdefault(exam, findings) != findings:
            raise Refusal(f"{table.where(row)} contradicts line {result.lines[exam]}.")
        result.lines.setdefault(exam, row.line)
        if len(result.lines) > MAX_REPORTS:
            raise Refusal(f"A label check has at most {MAX_REPORTS:,} reports.")
    if not result.findings:
        raise Refusal(f"{path.name} has no answers. Write 1, 0 or -1 under the findings.")
    return result


def _findings_in(
    table: Table, row: Row, columns: dict[str, int], names: dict[str, str]
) -> dict[str, str]:
    findings = {}
    for key, name in names.items():
        cell = row.in_order[columns[key]] if key in columns else ""
        label = label_in(cell)
        if label is None:
            raise Refusal(f"{table.where(row)}: {name} must be 1, 0, -1 or empty.")
        if label != records.ABSENT:
            findings[key] = ANSWERS[label]
    return findings
