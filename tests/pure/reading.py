import io
import zipfile

from corpus.formats.checks import checked_records
from corpus.formats.layouts import open_sources
from corpus.formats.records import ExamRecord, ReadOptions, Rejected
from corpus.report_text.sentences import LABELLED_SECTIONS, split_report

PNG = b"\x89PNG and no more"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def summary(exams):
    return [(e.exam_id, e.patient_id, e.report, *(i.view for i in e.images)) for e in exams]


def sources_of(path, **options):
    return open_sources([path], path.parent / f".{path.name}-unpacked", ReadOptions(**options))


def records_of(path, **options):
    return [record for source in sources_of(path, **options) for record in source.records]


def exams_of(path, **options):
    """The checked and masked records, and the causes of the rejected by item."""
    records = list(checked_records(sources_of(path, **options)))
    rejected = {each.item: each.cause for each in records if isinstance(each, Rejected)}
    return [each for each in records if isinstance(each, ExamRecord)], rejected


def labelled(text):
    """The sentences of a report that give labels."""
    return [words for section, _, _, words in split_report(text) if section in LABELLED_SECTIONS]
