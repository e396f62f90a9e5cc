"""What each exam's report says of each finding beyond its label, from a label set's files.

A set stores this by sentence, which keeps its build quick and leaves nothing of an exam to erase.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from more_itertools import sliced
from numpy.typing import NDArray
from scipy import sparse

from common.bulk import Among, integer_columns
from common.refusal import Refusal
from corpus.links import Ids, places_in
from corpus.models import Occurrence
from corpus.report_text.sentences import LABELLED_SECTIONS
from curation.labels.attribute_bits import Codes, decode
from curation.labels.label_files import LabelFiles
from curation.models import LabelSet
from curation.tagging.verdict_arrays import SAYS_PRESENT, SAYS_UNCERTAIN
from ml.files import replacing

FILE_NAME = "attributes.npz"
EXAMS_AT_ONCE = 10_000


class Details(NamedTuple):
    rows: Ids  # of the set's files. The others are these rows x findings.
    says: NDArray[np.int8]
    codes: Codes


def save_codes(folder: Path, codes: Codes) -> None:
    with replacing(folder / FILE_NAME) as draft:
        sparse.save_npz(draft, sparse.csr_array(codes), compressed=False)


def has_details(label_set: LabelSet) -> bool:
    return (label_set.folder / FILE_NAME).exists()


def require_details(label_set: LabelSet) -> None:
    if label_set.is_ready:
        raise Refusal("These labels came as a table, which gives no side, size or change.")
    if not has_details(label_set):
        raise Refusal("This label set is from an earlier Readroom. Build it again to export this.")


def details_of(label_set: LabelSet, files: LabelFiles, rows: Ids) -> Iterator[Details]:
    """For exams that have a report, in batches."""
    stored = sparse.load_npz(label_set.folder / FILE_NAME)
    least = SAYS_UNCERTAIN if label_set.uncertain == LabelSet.Uncertain.PRESENT else SAYS_PRESENT
    for batch in sliced(rows, EXAMS_AT_ONCE):
        exams, sentences = _links(files, batch)
        said = files.says[sentences]
        # A hedge that gave no label gives no side either.
        counted = stored[sentences].toarray() * ((said == 0) | (said >= least))
        says = np.zeros((len(batch), said.shape[1]), np.int8)
        codes = np.zeros(says.shape, np.uint16)
        np.maximum.at(says, exams, said)
        np.bitwise_or.at(codes, exams, counted)
        yield Details(batch, says, codes)


def _links(files: LabelFiles, rows: Ids) -> tuple[Ids, Ids]:
    """Each sentence of the exams' reports: its exam's place in `rows`, and its row in the files."""
    report_ids = files.report_ids[rows]
    order = np.argsort(report_ids)
    places = Occurrence.objects.filter(
        Among("report", report_ids.tolist()), section__in=LABELLED_SECTIONS
    )
    reports, sentences = integer_columns(places.values_list("report_id", "sentence_id"))
    sentence_rows, is_known = places_in(files.sentence_ids, sentences)
    return order[np.searchsorted(report_ids[order], reports[is_known])], sentence_rows


def attributes_of_exam(label_set: LabelSet, exam_id: int) -> dict[str, dict[str, str]]:
    """By the key of each positive label."""
    files = LabelFiles.load(label_set.folder)
    row = files.row_of(exam_id)
    if row is None or not files.included[row] or not has_details(label_set):
        return {}
    [details] = details_of(label_set, files, np.array([row]))
    return {
        label_set.findings[column]["key"]: decode(int(details.codes[0, column]))
        for column in np.flatnonzero(files.labels[row] == 1)
    }


def exams_with_attributes(label_set: LabelSet, key: str, wanted: dict[str, str]) -> list[int]:
    """The ids of exams, of every split, whose positive label has each of the `wanted` values."""
    keys = [finding["key"] for finding in label_set.findings]
    if key not in keys or not has_details(label_set):
        return []
    files = LabelFiles.load(label_set.folder)
    column = keys.index(key)
    found = []
    for details in details_of(label_set, files, np.flatnonzero(files.labels[:, column] == 1)):
        codes = details.codes[:, column]
        fitting = [code for code in np.unique(codes) if wanted.items() <= decode(int(code)).items()]
        found += files.exam_ids[details.rows[np.isin(codes, fitting)]].tolist()
    return found
