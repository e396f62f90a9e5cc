"""What an import would bring, from its first records. Nothing is written to the dataset."""

import itertools

from pydantic import BaseModel

from common.refusal import Refusal
from corpus.formats.checks import checked_records, printable
from corpus.formats.layouts import open_sources
from corpus.formats.records import (
    PRESENT,
    ExamRecord,
    ImageRecord,
    Mapping,
    MappingRefusal,
    ReadOptions,
    Rejected,
    Source,
)
from corpus.models import Import
from corpus.removed import NO_NAME, REMOVED, RemovedIds
from corpus.report_text.sentences import LABELLED_SECTIONS, split_report
from jobs.claims import Claim
from jobs.registry import Publish
from jobs.results import JobResult

RECORDS_SHOWN = 6
SOURCES_SHOWN = 5


class PreviewedExam(BaseModel):
    exam_id: str
    has_patient: bool
    about: list[str]
    status: str = ""
    attributes: dict[str, str] = {}
    sentences: list[str]
    images: list[str]
    has_labels: bool
    positive: list[str]

    @property
    def attribute_list(self) -> list[tuple[str, str]]:
        """A template would take an attribute named "items" for the dict's own."""
        return list(self.attributes.items())


class Preview(JobResult):
    """Emptied once its import starts, since it quotes reports."""

    problem: str = ""  # why no exam can be read with these options
    layouts: list[str] = []
    size: int = 0
    exams: list[PreviewedExam] = []
    rejected: list[Rejected] = []
    skipped: int = 0  # those of them that are a removed patient's
    # How the tables' columns were understood.
    header: list[str] = []
    columns: dict[str, str] = {}
    label_columns: list[str] = []
    attribute_columns: list[str] = []
    columns_left_out: dict[str, str] = {}  # why each is not kept as an attribute


def preview_import(claim: Claim, import_id: int) -> Publish:
    source = Import.objects.filter(pk=import_id).first()
    if source is None:
        raise Refusal("This import was discarded.")
    claim.progress("Opening the files")
    preview = Preview()
    try:
        opened = open_sources(source.files, source.scratch, ReadOptions(**source.options))
    except MappingRefusal as refusal:
        preview.problem = str(refusal)
        _add_mappings(preview, [refusal.mapping])
    else:
        preview.layouts = [printable(each.layout) for each in opened if each.layout]
        preview.size = sum(each.size for each in opened)
        _add_records(preview, opened[:SOURCES_SHOWN], RemovedIds(source.dataset))
        _add_mappings(preview, [each.mapping for each in opened if each.mapping])
    return lambda: preview


def _add_records(preview: Preview, sources: list[Source], removed: RemovedIds) -> None:
    for source in sources:
        for record in itertools.islice(checked_records([source]), RECORDS_SHOWN):
            if isinstance(record, Rejected):
                shown = removed.without_ids(record)
                preview.rejected.append(Rejected(printable(shown.item), printable(shown.cause)))
            elif removed.removal_of(record):
                preview.rejected.append(Rejected(NO_NAME, REMOVED))
                preview.skipped += 1
            else:
                preview.exams.append(_previewed(record))


def _add_mappings(preview: Preview, mappings: list[Mapping]) -> None:
    preview.header = list(dict.fromkeys(name for each in mappings for name in each.header))
    labels = (name for each in mappings for name in each.label_columns)
    preview.label_columns = list(dict.fromkeys(labels))
    attributes = (name for each in mappings for name in each.attribute_columns)
    preview.attribute_columns = list(dict.fromkeys(attributes))
    for mapping in reversed(mappings):
        preview.columns_left_out.update(mapping.left_out)
        preview.columns.update(mapping.columns)


def _previewed(record: ExamRecord) -> PreviewedExam:
    return PreviewedExam(
        exam_id=record.exam_id,
        has_patient=bool(record.patient_id),
        about=[str(each) for each in (record.age, record.sex, record.date) if each],
        status=record.status,
        attributes=record.attributes,
        sentences=[
            record.report[start:end]
            for section, start, end, _ in split_report(record.report)
            if section in LABELLED_SECTIONS
        ],
        images=[_described(image) for image in record.images],
        has_labels=bool(record.labels),
        positive=[printable(name) for name, label in record.labels.items() if label == PRESENT],
    )


def _described(image: ImageRecord) -> str:
    view = image.projection or image.view
    return view if image.path.is_file() else f"{view} (file missing)"
