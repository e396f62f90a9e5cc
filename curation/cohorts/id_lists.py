"""From a list of ids, typed or in a file, to the exams that it names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from more_itertools import chunked

from accounts.models import Dataset
from common.bulk import Among
from common.refusal import Refusal
from corpus.formats import cells
from corpus.identity import patient_key, pseudonym_of
from corpus.links import Ids
from corpus.models import Exam

MAX_IDS = 200_000
IDS_AT_ONCE = 20_000
EXAMS, PATIENTS = "exams", "patients"


@dataclass
class IdList:
    exams: Ids
    size: int  # how many different ids it held
    unmatched: list[str]


def match_ids(dataset: Dataset, ids: Iterable[str], of: str = EXAMS) -> IdList:
    """An exam goes by its id, or else its study UID or accession number."""
    wanted = _distinct(ids)
    found: dict[str, list[int]] = {}
    for batch in chunked(wanted, IDS_AT_ONCE):
        found |= _of_patients(dataset, batch) if of == PATIENTS else _of_exams(dataset, batch)
    if not found:
        example = f", such as {wanted[0][:40]!r}," if wanted else ""
        raise Refusal(
            f"No id of the list{example} names any of this dataset's {of}. "
            "Check whether they are ids of exams or of patients, and for lost leading zeros."
        )
    exams = np.unique([pk for own in found.values() for pk in own])
    return IdList(exams, len(wanted), [each for each in wanted if each not in found])


def _distinct(ids: Iterable[str]) -> list[str]:
    distinct: dict[str, None] = {}
    for each in ids:
        try:
            distinct[cells.read_id(re.sub(r"[\0\ud800-\udfff]", " ", each).strip())] = None
        except ValueError as error:
            raise Refusal(f"The list of ids cannot be used: {error}.") from None
        if len(distinct) > MAX_IDS:
            raise Refusal(
                f"A list has at most {MAX_IDS:,} ids. For more, import a column that marks the "
                "exams, and select by that attribute."
            )
    return [each for each in distinct if each]


def _of_exams(dataset: Dataset, ids: list[str]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for field in ("source_id", "study_uid", "accession"):
        # Excluding the empty ones lets the partial indexes be used.
        exams = dataset.exams.exclude(**{field: ""})
        named = exams.filter(Among(field, [each for each in ids if each not in found]))
        for key, pk in named.values_list(field, "pk"):
            found.setdefault(key, []).append(pk)
    return found


def _of_patients(dataset: Dataset, ids: list[str]) -> dict[str, list[int]]:
    """By the source's id, or the pseudonym that exports have."""
    typed = {pseudonym_of(patient_key(each, "")): each for each in ids} | {i: i for i in ids}
    patients = dict(
        dataset.patients.filter(Among("pseudonym", typed)).values_list("pk", "pseudonym")
    )
    found: dict[str, list[int]] = {}
    for patient, pk in Exam.objects.filter(Among("patient", patients)).values_list("patient", "pk"):
        found.setdefault(typed[patients[patient]], []).append(pk)
    return found
