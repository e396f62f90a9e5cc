"""A label set's sides, sizes and changes as CSV, and its labels in CheXpert's 14 columns."""

from collections.abc import Collection, Iterator

import numpy as np
from django.http import StreamingHttpResponse
from more_itertools import sliced
from numpy.typing import NDArray

from accounts.audit import audit
from accounts.models import User
from common.downloads import download
from common.spreadsheets import csv_chunks
from corpus.embargoes import withheld_splits
from corpus.links import SPLITS, Ids
from curation.labels.attribute_bits import BITS, NEGATED, decode
from curation.labels.exam_details import EXAMS_AT_ONCE, details_of, require_details
from curation.labels.label_exports import exam_names
from curation.labels.label_files import LabelFiles
from curation.labels.label_policy import Outcome
from curation.language.chexpert import COLUMNS
from curation.models import LabelSet
from curation.tagging.verdict_arrays import SAYS_PRESENT, SAYS_UNCERTAIN

# Ascending, so that a column takes the strongest of its findings.
NOT_MENTIONED, ABSENT, UNCERTAIN, PRESENT = range(4)
CELLS = np.array([None, 0, -1, 1])
NO_FINDING, SUPPORT_DEVICES = "No Finding", "Support Devices"


def attributes_download(label_set: LabelSet, by: User) -> StreamingHttpResponse:
    require_details(label_set)
    audit(by, label_set.dataset, "labels exported", label_set=label_set.pk, form="attributes")
    chunks = attributes_csv(label_set, withheld_splits(by, label_set.dataset))
    return download(f"label-set-{label_set.pk}-attributes.csv", chunks, "text/csv")


def chexpert_download(label_set: LabelSet, by: User) -> StreamingHttpResponse:
    if not label_set.is_ready:
        require_details(label_set)
    audit(by, label_set.dataset, "labels exported", label_set=label_set.pk, form="chexpert")
    chunks = chexpert_csv(label_set, withheld_splits(by, label_set.dataset))
    return download(f"label-set-{label_set.pk}-chexpert.csv", chunks, "text/csv")


def attributes_csv(
    label_set: LabelSet, withheld: Collection[str] = (), only: Ids | None = None
) -> Iterator[str]:
    """A row for each positive label."""
    files = LabelFiles.load(label_set.folder)
    names = [finding["name"] for finding in label_set.findings]
    yield from csv_chunks([["exam_id", "finding", *BITS]])
    chosen = np.flatnonzero(
        (files.labels == 1).any(axis=1) & files.outside(withheld) & files.among(only)
    )
    for details in details_of(label_set, files, chosen):
        ids = files.exam_ids[details.rows].tolist()
        named = exam_names(ids)
        values = {code: decode(code).values() for code in np.unique(details.codes).tolist()}
        yield from csv_chunks(
            [named[ids[row]].exam, names[column], *values[int(details.codes[row, column])]]
            for row, column in np.argwhere(files.labels[details.rows] == 1).tolist()
            if ids[row] in named
        )


def chexpert_csv(
    label_set: LabelSet, withheld: Collection[str] = (), only: Ids | None = None
) -> Iterator[str]:
    """1 is present, -1 uncertain, 0 mentioned as absent, and empty not mentioned."""
    files = LabelFiles.load(label_set.folder)
    yield from csv_chunks([["exam_id", "patient_id", "split", *COLUMNS]])
    chosen = np.flatnonzero(files.included & files.outside(withheld) & files.among(only))
    for rows, mentions in _mentions(label_set, files, chosen):
        ids = files.exam_ids[rows].tolist()
        named = exam_names(ids)
        is_covered = files.outcomes[rows] != Outcome.ABNORMAL_IN_PART
        cells = CELLS[_in_chexpert_columns(label_set, mentions, is_covered)].tolist()
        yield from csv_chunks(
            [*named[pk], SPLITS[split], *own]
            for pk, split, own in zip(ids, files.splits[rows].tolist(), cells, strict=True)
            if pk in named
        )


def _mentions(
    label_set: LabelSet, files: LabelFiles, chosen: Ids
) -> Iterator[tuple[Ids, NDArray[np.int8]]]:
    if label_set.is_ready:
        for rows in sliced(chosen, EXAMS_AT_ONCE):
            mentions = np.full(files.labels[rows].shape, NOT_MENTIONED, np.int8)
            mentions[files.labels[rows] == 0] = ABSENT
            mentions[files.labels[rows] == 1] = PRESENT
            yield rows, mentions
        return
    for details in details_of(label_set, files, chosen):
        mentions = np.full(details.says.shape, NOT_MENTIONED, np.int8)
        mentions[details.codes & NEGATED > 0] = ABSENT
        mentions[details.says == SAYS_UNCERTAIN] = UNCERTAIN
        mentions[details.says == SAYS_PRESENT] = PRESENT
        yield details.rows, mentions


def _in_chexpert_columns(
    label_set: LabelSet, mentions: NDArray[np.int8], is_covered: NDArray[np.bool_]
) -> NDArray[np.int8]:
    table = np.full((len(mentions), len(COLUMNS)), NOT_MENTIONED, np.int8)
    is_device = np.zeros(len(label_set.findings), bool)
    for number, (name, keys) in enumerate(COLUMNS.items()):
        belongs = np.array(
            [
                finding["key"] in keys or finding["name"].casefold() == name.casefold()
                for finding in label_set.findings
            ]
        )
        table[:, number] = mentions[:, belongs].max(axis=1, initial=NOT_MENTIONED)
        if name == SUPPORT_DEVICES:
            is_device = belongs
    # As in CheXpert, a device is no finding. An undecided sentence could still report one.
    is_clear = is_covered & (mentions[:, ~is_device] < UNCERTAIN).all(axis=1)
    table[is_clear, list(COLUMNS).index(NO_FINDING)] = PRESENT
    return table
