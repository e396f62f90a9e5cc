"""Which exams contain which sentences, as one sparse matrix."""

import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from django.conf import settings
from django.db.models import QuerySet
from numpy.typing import NDArray
from scipy import sparse

from accounts.models import Dataset
from corpus.formats.sentences import LABELLED_SECTIONS
from corpus.holdings import holdings_of
from corpus.models import Occurrence, Report, Split
from ml.files import replacing

Ids = NDArray[np.int64]
SPLITS = Split.values  # a stored split is its place in this list


@dataclass
class Links:
    """Current reports and labelled sections only. Both lists of ids ascend."""

    exam_ids: Ids
    report_ids: Ids  # 0 for an exam without a report
    splits: NDArray[np.int8]
    sentence_ids: Ids
    matrix: sparse.csr_array  # exams x sentences, of ones


def links_folder(dataset: Dataset) -> Path:
    return settings.READROOM_HOME / "cache" / "links" / str(dataset.pk)


def load_links(dataset: Dataset) -> Links:
    """From the cache if the dataset's exams have not changed since it was written."""
    folder = links_folder(dataset)
    version = holdings_of(dataset).revision
    try:
        with np.load(folder / f"{version}.npz") as file:
            arrays = dict(file)
    except FileNotFoundError:
        arrays = _query(dataset)
        if holdings_of(dataset).revision == version:
            for outdated in folder.glob("[!.]*.npz"):
                outdated.unlink(missing_ok=True)
            with replacing(folder / f"{version}.npz") as draft:
                np.savez(draft, allow_pickle=False, **arrays)
    indices, indptr = arrays.pop("indices"), arrays.pop("indptr")
    shape = len(arrays["exam_ids"]), len(arrays["sentence_ids"])
    ones = np.ones(len(indices), np.int32)
    return Links(**arrays, matrix=sparse.csr_array((ones, indices, indptr), shape))


def places_in(ascending: Ids, ids: Ids) -> tuple[Ids, NDArray[np.bool_]]:
    """Where those of `ids` that are in `ascending` stand there, and which ones they are."""
    places = np.searchsorted(ascending, ids)
    found = places < len(ascending)
    found[found] = ascending[places[found]] == ids[found]
    return places[found], found


def _query(dataset: Dataset) -> dict[str, NDArray[np.integer]]:
    # In this order, rows that an import adds meanwhile are dropped whole, never in part.
    current = Report.objects.filter(exam__dataset=dataset, is_current=True)
    report_ids, report_exams = _columns(current.order_by("pk").values_list("pk", "exam_id"))
    exams = list(dataset.exams.order_by("pk").values_list("pk", "patient__split").iterator(50_000))
    exam_ids = np.array([pk for pk, _ in exams], np.int64)
    report_rows = np.searchsorted(exam_ids, report_exams)
    report_of_exam = np.zeros(len(exams), np.int64)
    report_of_exam[report_rows] = report_ids

    occurrences = Occurrence.objects.filter(
        sentence__dataset=dataset, section__in=LABELLED_SECTIONS
    )
    reports, sentences = _columns(occurrences.values_list("report_id", "sentence_id"))
    places, is_current = places_in(report_ids, reports)
    sentence_ids, columns = np.unique(sentences[is_current], return_inverse=True)
    positions = report_rows[places].astype(np.int32), columns.astype(np.int32)
    matrix = sparse.csr_array(
        (np.ones(len(places), bool), positions), (len(exams), len(sentence_ids))
    )
    return {
        "exam_ids": exam_ids,
        "report_ids": report_of_exam,
        "splits": np.array([SPLITS.index(split) for _, split in exams], np.int8),
        "sentence_ids": sentence_ids,
        "indices": matrix.indices,
        "indptr": matrix.indptr,
    }


def _columns(pairs: QuerySet) -> Ids:
    flat = np.fromiter(itertools.chain.from_iterable(pairs.iterator(50_000)), np.int64)
    return flat.reshape(-1, 2).T
