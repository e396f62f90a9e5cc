"""From a table's rows to one score for each exam and column."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from accounts.models import Dataset
from common.bulk import Among
from common.refusal import Refusal
from corpus.formats.cells import read_id
from corpus.formats.limits import MAX_ID_CHARACTERS
from corpus.links import Ids
from jobs.claims import Watcher
from validation.scores.cells import UNREADABLE
from validation.scores.choices import Layout, Repeats
from validation.scores.exam_keys import AMBIGUOUS, KeyKind, match_exams
from validation.scores.rejections import MOST_LISTED, Rejections, Why
from validation.scores.score_files import Floats
from validation.scores.tables import Column, Numbers, ScoreTable

SAMPLED_ROWS = 2000
LONGEST_PATH = 1000
DISAGREEMENT = {
    Repeats.UNSCORED: "its rows disagree, so it has no score where they do",
    Repeats.HIGHEST: "its rows disagree, so it has their highest score",
    Repeats.MEAN: "its rows disagree, so it has their mean score",
}


class JoinedTable:
    """A table whose rows have been matched to exams. `scores` reads its columns one by one."""

    def __init__(self, dataset: Dataset, path: Path, layout: Layout, progress: Watcher) -> None:
        self.rejections = Rejections()
        self.table = ScoreTable(path, layout)
        self._dataset = dataset
        self._repeats = layout.repeats
        self.id_index, likeliest = _id_column(dataset, self.table)
        read = self.table.read(
            self.id_index,
            self.rejections,
            lambda rows: progress(f"Reading row {rows // 100_000 * 100_000 + 1:,}", None),
        )
        self.columns, self.rows = read.columns, read.rows
        if not self.rows:
            raise Refusal(f"{self.table.name} has no rows of scores below its header.")

        progress("Matching rows to exams", None)
        keys, faults = _cleaned(read.keys)
        matches = match_exams(dataset, keys, likeliest)
        self.kind = matches.kind
        self._exam_of_key = matches.exam_ids
        self._is_matched = matches.exam_ids > 0
        self.exam_ids: Ids = np.unique(matches.exam_ids[self._is_matched])
        self._place_of_key = np.searchsorted(self.exam_ids, matches.exam_ids)
        self._reject_unmatched(read.keys, faults)

    def require_matches(self) -> None:
        if not len(self.exam_ids):
            causes = {each.cause for each in self.rejections.listed[:100]}
            raise Refusal(
                f"No row of {self.table.name} names an exam of {self._dataset.name} in its column "
                f"{self.table.header[self.id_index]!r}: {'; '.join(sorted(causes)[:3])}. Import "
                "the exams first, or choose the column of ids (--id-column)."
            )

    def scores(self, name: str) -> Floats:
        """For each of `exam_ids`."""
        column = self._matched(name)
        usable = np.where(column.scores == UNREADABLE, np.nan, column.scores)
        is_mean = self._repeats == Repeats.MEAN
        units, count = self._units(column)
        highest, lowest = _extremes(units, usable, count)
        scores = (
            np.where(highest > lowest, _means(units, usable, count), highest)
            if is_mean
            else highest
        )
        if self._repeats == Repeats.UNSCORED:
            scores = np.where(highest > lowest, np.nan, highest)
        if self.kind != KeyKind.IMAGE:
            return scores
        places, scores = self._place_of_key[self._is_matched], scores[self._is_matched]
        if is_mean:
            return _means(places, scores, len(self.exam_ids))
        return _extremes(places, scores, len(self.exam_ids))[0]

    @property
    def exams_with_several_images(self) -> int:
        if self.kind != KeyKind.IMAGE:
            return 0
        return int((np.bincount(self._place_of_key[self._is_matched]) > 1).sum())

    def reject_faults(self, names: Collection[str]) -> None:
        """Of the columns that are used. A row is listed once, whichever of them show its fault."""
        found: dict[tuple[Why, str], list[Numbers]] = defaultdict(list)
        for name in names:
            column = self._matched(name)
            rows = np.stack([column.lines, column.keys])
            is_unreadable = column.scores == UNREADABLE
            cause = f"its cell for {name[:80]} is no number, yes or no, so it counts as empty"
            found[Why.UNREADABLE, cause].append(rows[:, is_unreadable])
            units, count = self._units(column)
            highest, lowest = _extremes(
                units, np.where(is_unreadable, np.nan, column.scores), count
            )
            disagrees = (highest > lowest)[units]
            found[Why.CONTRADICTED, DISAGREEMENT[self._repeats]].append(rows[:, disagrees])
            first_line = np.full(count, np.iinfo(np.int32).max, np.int32)
            np.minimum.at(first_line, units, column.lines)
            is_repeat = column.lines > first_line[units]
            found[Why.REPEATED, "it repeats an earlier row, and counts once"].append(
                rows[:, is_repeat]
            )
        contradicted = np.hstack(found[Why.CONTRADICTED, DISAGREEMENT[self._repeats]])[0]
        for (why, cause), pieces in found.items():
            lines, keys = _each_line_once(pieces)
            if why == Why.REPEATED:
                lines, keys = (each[~np.isin(lines, contradicted)] for each in (lines, keys))
            self.rejections.add_many(why, len(lines), self._named_by_exam(lines, keys), cause)

    def _matched(self, name: str) -> Column:
        column = self.columns[name]
        return column.only(self._is_matched[column.keys])

    def _units(self, column: Column) -> tuple[NDArray[np.integer], int]:
        """What should have one row: an exam, or each of its images. And how many there are."""
        if self.kind == KeyKind.IMAGE:
            return column.keys, len(self._is_matched)
        return self._place_of_key[column.keys], len(self.exam_ids)

    def _named_by_exam(self, lines: Numbers, keys: Numbers) -> Iterator[str]:
        """By the exam's own id, which removing its patient will recognise."""
        exams = self._exam_of_key[keys[:MOST_LISTED]].tolist()
        ids = dict(self._dataset.exams.filter(Among("pk", exams)).values_list("pk", "source_id"))
        for line, exam in zip(lines.tolist(), exams, strict=False):
            yield f"line {line}: {ids[exam]}"

    def _reject_unmatched(self, written: list[str], faults: dict[int, str]) -> None:
        columns = list(self.columns.values())
        pieces = [
            np.stack([column.lines[rows], column.keys[rows]])
            for column in (columns if self.table.is_long else columns[:1])
            for rows in [~self._is_matched[column.keys]]
        ]
        if not pieces:
            return
        lines, keys = _each_line_once(pieces)
        for line, key in zip(lines[:MOST_LISTED].tolist(), keys.tolist(), strict=False):
            if key in faults:
                cause = faults[key]
            elif self._exam_of_key[key] == AMBIGUOUS:
                cause = f"several exams have this {self.kind}"
            else:
                cause = f"no exam here has this {self.kind}"
            item = f"line {line}: {written[key].strip()[:MAX_ID_CHARACTERS]}".removesuffix(": ")
            self.rejections.add(Why.UNMATCHED, item, cause)
        self.rejections.counts[Why.UNMATCHED] = len(lines)


def _id_column(dataset: Dataset, table: ScoreTable) -> tuple[int, KeyKind]:
    candidates = table.id_columns()
    if len(candidates) == 1:
        return candidates.popitem()
    samples = {
        index: _cleaned(table.first_cells(index, SAMPLED_ROWS))[0] for index in candidates or [0]
    }
    # Row numbers and patients' numbers could match exams by chance.
    if not candidates and any(key.isdecimal() for key in samples[0]):
        samples = {}
    best, most = next(iter(candidates.items()), None), 0
    for index, keys in samples.items():
        matches = match_exams(dataset, keys, candidates.get(index, KeyKind.EXAM_ID))
        if matches.count > most:
            best, most = (index, matches.kind), matches.count
        if most * 2 > len(keys):
            break
    if best is None:
        raise Refusal(
            f"{table.name} has no column named exam_id, accession number, study UID or file name. "
            "Rename its column of ids, or choose it (--id-column)."
        )
    return best


def _cleaned(cells: list[str]) -> tuple[list[str], dict[int, str]]:
    """Ids without what a spreadsheet has added. One that is of no use is empty, with its cause."""
    keys, faults = [], {}
    for place, cell in enumerate(cells):
        try:
            key = read_id(cell.replace("\0", " ").strip()[:LONGEST_PATH])
        except ValueError as error:
            key, faults[place] = "", str(error)
        if not key:
            faults.setdefault(place, "the id is empty")
        keys.append(key)
    return keys, faults


def _extremes(groups: NDArray[np.integer], scores: Floats, count: int) -> tuple[Floats, Floats]:
    highest, lowest = np.full(count, np.nan), np.full(count, np.nan)
    np.fmax.at(highest, groups, scores)
    np.fmin.at(lowest, groups, scores)
    return highest, lowest


def _means(groups: NDArray[np.integer], scores: Floats, count: int) -> Floats:
    known = ~np.isnan(scores)
    sizes = np.bincount(groups[known], minlength=count)
    sums = np.bincount(groups[known], scores[known], count)
    return np.divide(sums, sizes, out=np.full(count, np.nan), where=sizes > 0)


def _each_line_once(pieces: list[Numbers]) -> Numbers:
    """Each piece is lines and their keys, as two rows."""
    rows = np.hstack(pieces)
    return rows[:, np.unique(rows[0], return_index=True)[1]]
