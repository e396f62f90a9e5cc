"""A report as a text file, named after its exam."""

from pathlib import Path

from common.refusal import Refusal
from corpus.formats.limits import MAX_REPORT_FILE_BYTES
from corpus.formats.records import ExamRecord, File, ReadOptions, Records
from corpus.formats.text import Text
from corpus.report_text.markup import plain_text


def check_size(file: File) -> None:
    if file.path.stat().st_size > MAX_REPORT_FILE_BYTES:
        raise Refusal(f"the file is over {MAX_REPORT_FILE_BYTES // 2**20} MiB, the limit")


def report_in(file: File, encoding: str) -> str:
    check_size(file)
    if not (report := plain_text("".join(Text(file.path, encoding))).strip()):
        raise Refusal("the file is empty")
    return report


def read_report_file(file: File, options: ReadOptions) -> Records:
    stem = Path(file.path.name.removesuffix(".gz")).stem
    exam_id = file.path.parent.name if stem.lower() == "report" else stem
    yield ExamRecord(file.name, exam_id, report=report_in(file, options.encoding))
