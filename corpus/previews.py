"""What an import would bring, from its first records. Nothing is written to the dataset."""

import dataclasses
import itertools
from typing import Any

from common.refusal import Refusal
from corpus.formats.checks import checked_records, printable
from corpus.formats.layouts import open_sources
from corpus.formats.records import (
    PRESENT,
    ExamRecord,
    Mapping,
    MappingRefusal,
    ReadOptions,
    Rejected,
)
from corpus.models import Import
from corpus.report_text.sentences import LABELLED_SECTIONS, split_report
from jobs.claims import Claim
from jobs.registry import Publish

RECORDS_SHOWN = 6
SOURCES_SHOWN = 5


def preview_import(claim: Claim, import_id: int) -> Publish:
    source = Import.objects.filter(pk=import_id).first()
    if source is None:
        raise Refusal("This import was discarded.")
    claim.progress("Opening the files")
    result: dict[str, Any]
    try:
        opened = open_sources(source.files, source.scratch, ReadOptions(**source.options))
    except MappingRefusal as refusal:
        result = {"problem": str(refusal), **_merged([refusal.mapping])}
    else:
        first = [
            record
            for each in opened[:SOURCES_SHOWN]
            for record in itertools.islice(checked_records([each]), RECORDS_SHOWN)
        ]
        result = {
            "layouts": [printable(each.layout) for each in opened if each.layout],
            "size": sum(each.size for each in opened),
            "exams": [_shown(record) for record in first if isinstance(record, ExamRecord)],
            "rejected": [
                {"item": printable(record.item), "cause": printable(record.cause)}
                for record in first
                if isinstance(record, Rejected)
            ],
            **_merged([each.mapping for each in opened if each.mapping]),
        }
    return lambda: result


def _merged(mappings: list[Mapping]) -> dict[str, Any]:
    merged = Mapping(
        list(dict.fromkeys(name for each in mappings for name in each.header)),
        {field: name for each in reversed(mappings) for field, name in each.columns.items()},
        list(dict.fromkeys(name for each in mappings for name in each.label_columns)),
    )
    return dataclasses.asdict(merged)


def _shown(record: ExamRecord) -> dict[str, Any]:
    return {
        "exam_id": record.exam_id,
        "has_patient": bool(record.patient_id),
        "about": [str(each) for each in (record.age, record.sex, record.date) if each],
        "sentences": [
            record.report[start:end]
            for section, start, end, _ in split_report(record.report)
            if section in LABELLED_SECTIONS
        ],
        "images": [
            f"{image.projection or image.view}{' (file missing)' * (not image.path.is_file())}"
            for image in record.images
        ],
        "has_labels": bool(record.labels),
        "positive": [printable(name) for name, label in record.labels.items() if label == PRESENT],
    }
