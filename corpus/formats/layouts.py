"""Recognising what some paths hold, and handing each file to its reader or listing it as unused."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from more_itertools import partition

from common.refusal import Refusal
from corpus.formats import chestx_ray14, mimic_cxr, open_i
from corpus.formats.dicom_headers import holds_report, is_dicom, read_dicom_file
from corpus.formats.exam_columns import IMAGE_FIELDS, REPORT_FIELDS, SPELLINGS
from corpus.formats.exam_table import mapped_fields, read_exam_tables
from corpus.formats.hl7.exams import PLACE, read_hl7_file
from corpus.formats.open_i_xml import read_open_i_xml
from corpus.formats.picture_files import read_picture_file
from corpus.formats.radiographs import is_picture
from corpus.formats.records import (
    ExamRecord,
    File,
    ReadOptions,
    Records,
    Rejected,
    Source,
    only_rejections,
)
from corpus.formats.report_files import read_report_file
from corpus.formats.tables import TABLE_SUFFIXES, squash
from corpus.formats.text import is_encoding, suffix_of, unknown_encoding
from corpus.formats.walking import Walk

DICOM, PICTURE, HL7, XML, TEXT = "DICOM", "PNG or JPEG", "HL7", "XML", "text"
KIND_BY_SUFFIX = {".hl7": HL7, ".xml": XML, ".txt": TEXT}
HL7_START = re.compile(rb"(?:MSH|FHS|BHS)[^\w\s]{3}")
UNREADABLE = "the file is not a table, a report, an HL7 message or an image"
UNNAMED_IMAGE = "no row of the table names this image"
TABLE_HAS_REPORTS = "a table beside it holds the reports; import this file on its own"
OUTSIDE_PUBLIC_SET = "the public set beside it does not use this file; import it on its own"
# Excel saves "Unicode text" as .txt. Among more text files than this, each is a report.
FEW_TEXT_FILES = 5


def open_sources(paths: Sequence[Path], scratch: Path, options: ReadOptions) -> list[Source]:
    """Everything at some absolute paths. Archives are unpacked under `scratch`."""
    if unknown := options.columns.keys() - SPELLINGS.keys():
        raise Refusal(f"There is no field {min(unknown)!r}. Choose from: {', '.join(SPELLINGS)}.")
    if options.encoding and not is_encoding(options.encoding):
        raise unknown_encoding(options.encoding)
    walk = Walk(scratch)
    sources = []
    for path in dict.fromkeys(p.parent if _names_a_public_set(p) else p for p in paths):
        files = walk.files(path)
        if public := _public_set(files, options):
            sources += [public, *_listed(_unused(files, [public]), OUTSIDE_PUBLIC_SET)]
        else:
            sources += _own_files(files, options)
    if walk.rejected:
        sources.append(only_rejections(walk.rejected))
    if not sources:
        raise Refusal(f"{paths[0].name} holds no file.")
    _check_chosen_columns(sources, options)
    return sources


def _names_a_public_set(path: Path) -> bool:
    own_names = (open_i.REPORTS, open_i.PROJECTIONS)
    return path.is_file() and (path.name in own_names or is_chestx_ray14(path))


def is_chestx_ray14(path: Path) -> bool:
    entries = path.iterdir() if path.is_dir() else [path]
    return any(chestx_ray14.TABLE_NAME.fullmatch(entry.name) for entry in entries)


def _public_set(files: list[File], options: ReadOptions) -> Source | None:
    """A known layout speaks for all that is in its folder."""
    for file in reversed(files):  # Of two versions of a table, the later sorts last.
        if file.path.name == open_i.REPORTS:
            return open_i.read_open_i(file.path.parent, options.encoding)
        if chestx_ray14.TABLE_NAME.fullmatch(file.path.name):
            return chestx_ray14.read_chestx_ray14(file.path, files, options)
    if any(mimic_cxr.PATH.search(file.path.as_posix()) for file in files):
        return mimic_cxr.read_mimic_cxr(files, options.encoding)
    return None


def _unused(files: list[File], sources: list[Source]) -> list[File]:
    if not files:
        return []  # This saves a pass over the tables.
    used = {path for source in sources if source.used_files for path in source.used_files()}
    return [file for file in files if file.path not in used]


def _listed(files: list[File], cause: str) -> list[Source]:
    return [only_rejections(Rejected(file.name, cause) for file in files)] if files else []


def _own_files(files: list[File], options: ReadOptions) -> list[Source]:
    tables, others = _tables(files, options)
    kinds: dict[str, list[File]] = {}
    for file in _unused(others, tables):
        kinds.setdefault(_kind_of(file), []).append(file)

    fields = {field for table in tables for field in mapped_fields(table)}
    unused = _listed(kinds.pop("", []), UNREADABLE)
    if fields & IMAGE_FIELDS:  # A table that lists images says which of them count.
        images, reports = map(list, partition(holds_report, kinds.pop(DICOM, [])))
        unused += _listed(images + kinds.pop(PICTURE, []), UNNAMED_IMAGE)
        kinds |= {DICOM: reports} if reports else {}
    if fields & REPORT_FIELDS:
        unused += _listed(kinds.pop(TEXT, []), TABLE_HAS_REPORTS)
    loose = []
    for kind, own in kinds.items():
        read = partial(_read_each, kind, own, options)
        if kind == DICOM and fields & REPORT_FIELDS:
            read = partial(_without_reports, read)
        layout = f"1 {kind} file" if len(own) == 1 else f"{len(own):,} {kind} files"
        loose.append(Source(layout, len(own), read(), headers=read if kind == DICOM else None))
    return tables + loose + unused


def _tables(files: list[File], options: ReadOptions) -> tuple[list[Source], list[File]]:
    """The tables among the files, and the files that are none."""
    few_texts = sum(suffix_of(file.path) == ".txt" for file in files) <= FEW_TEXT_FILES
    sources: list[Source] = []
    others: list[File] = []
    refusals: dict[str, Refusal] = {}
    for file in files:
        suffix = suffix_of(file.path)
        certain = suffix in TABLE_SUFFIXES or (len(files) == 1 and not _kind_of(file))
        if certain or (suffix == ".txt" and few_texts and _kind_of(file) == TEXT):
            try:
                sources += read_exam_tables(file.path, options)
                continue
            except Refusal as refusal:
                if certain or _has_columns(refusal):
                    refusals[file.name] = refusal
                    continue
        others.append(file)
    for why in refusals.values():
        # A stray table costs nothing. One that holds exams has to be put right first.
        if not sources or _has_columns(why):
            raise why
    if refusals:
        sources.append(only_rejections(Rejected(name, str(why)) for name, why in refusals.items()))
    return sources, others


def _has_columns(refusal: Refusal) -> bool:
    fields = mapped_fields(refusal)
    return len(fields) > 1 and "exam_id" in fields


def _kind_of(file: File) -> str:
    try:
        with file.path.open("rb") as opened:
            start = opened.read(132)
    except OSError:
        return ""
    if is_dicom(start):
        return DICOM
    if is_picture(start):
        return PICTURE
    if HL7_START.match(start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe\x0b\r\n ")):
        return HL7
    return KIND_BY_SUFFIX.get(suffix_of(file.path), "")


def _read_each(kind: str, files: list[File], options: ReadOptions) -> Records:
    readers = {
        DICOM: read_dicom_file,
        PICTURE: read_picture_file,
        HL7: lambda file: read_hl7_file(file, options),
        XML: read_open_i_xml,
        TEXT: lambda file: read_report_file(file, options),
    }
    for file in files:
        try:
            yield from readers[kind](file)
        except Refusal as cause:
            yield Rejected(file.name, str(cause))


def _without_reports(read: Callable[[], Records]) -> Records:
    for record in read():
        is_report = isinstance(record, ExamRecord) and record.report
        yield Rejected(record.item, TABLE_HAS_REPORTS) if is_report else record


def _check_chosen_columns(sources: list[Source], options: ReadOptions) -> None:
    header = [name for source in sources if source.mapping for name in source.mapping.header]
    chosen = [*(options.label_columns or ()), *(options.attribute_columns or ())]
    for name in (*options.columns.values(), *chosen):
        if name and squash(name) not in map(squash, header) and not PLACE.fullmatch(name.upper()):
            raise Refusal(f"No table has a column {name!r}. There are: {', '.join(header[:40])}.")
