"""Which exams contain which sentences, as one sparse matrix."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from django.conf import settings
from django.db.models import Case, When
from numpy.typing import NDArray
from scipy import sparse

from accounts.models import Dataset
from common.bulk import integer_columns
from corpus.inventory import inventory_of
from corpus.models import Occurrence, Report, Split
from corpus.report_text.sentences import LABELLED_SECTIONS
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
    version = inventory_of(dataset).revision
    try:
        with np.load(folder / f"{version}.npz") as file:
            arrays = dict(file)
    except FileNotFoundError:
        arrays = _query(dataset)
        if inventory_of(dataset).revision == version:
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
    current = Report.objects.filter(added_by__dataset=dataset, is_current=True)
    report_ids, report_exams = _ascending(integer_columns(current.values_list("pk", "exam_id")))
    split = Case(*(When(patient__split=name, then=number) for number, name in enumerate(SPLITS)))
    exam_ids, splits = _ascending(integer_columns(dataset.exams.values_list("pk", split)))
    report_rows = np.searchsorted(exam_ids, report_exams)
    report_of_exam = np.zeros(len(exam_ids), np.int64)
    report_of_exam[report_rows] = report_ids

    # By range, which is far quicker than a join. Other datasets' rows in it are dropped below.
    occurrences = Occurrence.objects.filter(
        report__id__range=report_ids[[0, -1]].tolist() if len(report_ids) else (0, 0),
        section__in=LABELLED_SECTIONS,
    )
    reports, sentences = integer_columns(occurrences.values_list("report_id", "sentence_id"))
    places, is_current = places_in(report_ids, reports)
    sentences = sentences[is_current]
    occurs = np.bincount(sentences) > 0
    sentence_ids, columns = (
        np.flatnonzero(occurs),
        (np.cumsum(occurs, dtype=np.int32) - 1)[sentences],
    )
    positions = report_rows.astype(np.int32)[places], columns
    matrix = sparse.csr_array(
        (np.ones(len(places), bool), positions), (len(exam_ids), len(sentence_ids))
    )
    return {
        "exam_ids": exam_ids,
        "report_ids": report_of_exam,
        "splits": splits.astype(np.int8),
        "sentence_ids": sentence_ids,
        "indices": matrix.indices,
        "indptr": matrix.indptr,
    }


def _ascending(columns: Ids) -> Ids:
    return columns[:, np.argsort(columns[0], kind="stable")]
