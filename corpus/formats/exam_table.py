"""A table with one row per exam, or one per image: which sheets hold one, and in which columns."""

import itertools
from pathlib import Path

from common.refusal import Refusal
from corpus.formats.attribute_columns import AttributeColumns
from corpus.formats.exam_columns import ID_FIELDS, IMAGE_FIELDS, REPORT_FIELDS, SPELLINGS
from corpus.formats.exam_rows import RowReader
from corpus.formats.grids import Sheet
from corpus.formats.label_columns import LabelColumns
from corpus.formats.records import (
    Mapping,
    MappingRefusal,
    ReadOptions,
    Rejected,
    Source,
    only_rejections,
)
from corpus.formats.tables import Table, sheets_in

HOW_TO_MAP = "Say which column that is: in the preview, or with --column {}=NAME."
ONLY_ATTRIBUTES = (
    " To add its columns to exams that you have imported, choose them as attributes: "
    "with “Update the preview”, or with --attribute NAME."
)
HIDDEN = "the sheet is hidden, and was not read; to import it, show it"
ONLY_LABELS = "another sheet holds the exams; to take this one as labels, import it on its own"


def read_exam_tables(path: Path, options: ReadOptions) -> list[Source]:
    """A source for each sheet that holds exams, and one that lists the other sheets."""
    sheets = sheets_in(path, options.encoding)
    left_out = [Rejected(sheet.name, HIDDEN) for sheet in sheets if sheet.is_hidden]
    sources: dict[str, Source] = {}
    refusals: dict[str, Refusal] = {}
    for sheet in sheets:
        if not sheet.is_hidden:
            try:
                sources[sheet.name] = _read_sheet(path, sheet, options)
            except Refusal as refusal:
                # A sheet of exams has to be put right, and a limit holds for the whole file.
                if not isinstance(refusal, MappingRefusal) or _holds_exams(refusal):
                    raise
                refusals[sheet.name] = refusal
    if refusals and not sources:
        raise max(refusals.values(), key=lambda refusal: len(mapped_fields(refusal)))
    if not sources:
        hidden = " Hidden sheets are not read." if left_out else ""
        raise Refusal(f"{path.name} is empty, or has no header.{hidden}")

    left_out += [Rejected(name, str(refusal)) for name, refusal in refusals.items()]
    if options.label_columns is None and any(map(_holds_exams, sources.values())):
        # Beside exams, a sheet of ones and zeros is more often a checklist than findings.
        left_out += [Rejected(n, ONLY_LABELS) for n, s in sources.items() if not _holds_exams(s)]
        sources = {name: source for name, source in sources.items() if _holds_exams(source)}
    if left_out:
        return [*sources.values(), only_rejections(left_out)]
    return list(sources.values())


def mapped_fields(outcome: Source | Refusal) -> set[str]:
    if isinstance(outcome, Source | MappingRefusal) and outcome.mapping:
        return set(outcome.mapping.columns)
    return set()


def _holds_exams(outcome: Source | Refusal) -> bool:
    fields = mapped_fields(outcome)
    return "image" in fields or bool(fields & ID_FIELDS and fields & (REPORT_FIELDS | IMAGE_FIELDS))


def _read_sheet(path: Path, sheet: Sheet, options: ReadOptions) -> Source:
    table = Table(path, SPELLINGS, chosen=options.columns, sheet=sheet)
    if not any(table.header):
        raise Refusal(f"{table.name} is empty, or has no header.")
    size = table.count_rows()
    if "accession" in table.columns and table.columns["accession"] == table.columns.get("exam_id"):
        del table.columns["accession"]
    fields = table.columns.keys()
    labels = LabelColumns(table, options, has_reports=bool(fields & REPORT_FIELDS))
    named = {field: table.header[index] for field, index in table.columns.items()}
    mapping = Mapping([name for name in table.header if name], named, list(labels.indices))
    try:
        attributes = AttributeColumns(table, options, labels)
        mapping.attribute_columns, mapping.left_out = attributes.columns, attributes.left_out
        if not fields & {*ID_FIELDS, "image"}:
            raise Refusal(
                f"{table.name} has no column named exam_id. {HOW_TO_MAP.format('exam_id')}"
            )
        adds_attributes = attributes.are_named and attributes.columns
        if not (fields & (REPORT_FIELDS | IMAGE_FIELDS) or labels.indices or adds_attributes):
            raise Refusal(
                f"{table.name} has no column of reports, images or labels. "
                + HOW_TO_MAP.format("report")
                + ONLY_ATTRIBUTES * bool(attributes.columns)
            )
        reader = RowReader(table, labels, attributes, options.date_order)
    except Refusal as refusal:
        raise MappingRefusal(str(refusal), mapping) from None
    return Source(
        f"{table.name}: a table with a row per {'image' if 'image' in fields else 'exam'}",
        size,
        itertools.chain(labels.left_out, reader.records()),
        mapping,
        used_files=reader.named_images,
    )
