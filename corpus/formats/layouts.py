"""Recognising what a path holds."""

from pathlib import Path

from common.refusal import Refusal
from corpus.formats import open_i
from corpus.formats.exam_table import read_exam_table
from corpus.formats.records import ReadOptions, Source

TABLE_SUFFIXES = {".csv", ".tsv"}


def open_source(path: Path, options: ReadOptions) -> Source:
    """The exams at an absolute path. Raises Refusal if nothing there can be read."""
    if not path.exists():
        raise Refusal(f"{path} does not exist.")
    if path.name in (open_i.REPORTS, open_i.PROJECTIONS):
        return open_i.read_open_i(path.parent)
    if not path.is_dir():
        return read_exam_table(path, options)
    if (path / open_i.REPORTS).exists():
        return open_i.read_open_i(path)
    entries = sorted(entry for entry in path.iterdir() if not entry.name.startswith((".", "__")))
    tables = [entry for entry in entries if entry.suffix.lower() in TABLE_SUFFIXES]
    if len(tables) == 1:
        return read_exam_table(tables[0], options)
    if tables:
        names = ", ".join(table.name for table in tables[:5])
        raise Refusal(f"{path.name} holds several tables ({names}). Name the one to ingest.")
    if len(entries) == 1 and entries[0].is_dir():
        return open_source(entries[0], options)
    raise Refusal(f"{path.name} holds no table of exams (.csv or .tsv) and is not Open-i.")
