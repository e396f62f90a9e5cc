"""Lists of what a model lacks: the rows that were rejected, and the exams without a score."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from django.http import HttpResponseBase
from more_itertools import chunked

from accounts.audit import audit
from accounts.models import User
from common.spreadsheets import csv_download
from corpus.links import places_in
from validation.scores.models import Model
from validation.scores.reading import stored_scores

BATCH = 20_000


def rejected_download(model: Model, by: User) -> HttpResponseBase:
    source = model.imports.first()
    rows = source.rejections.values_list("item", "cause").iterator() if source else ()
    audit(by, model.dataset, "rejected scores exported", model=model.pk)
    return csv_download(f"model-{model.pk}-rejected.csv", chain([("item", "cause")], rows))


def unscored_download(model: Model, by: User) -> HttpResponseBase:
    audit(by, model.dataset, "unscored exams exported", model=model.pk)
    return csv_download(f"model-{model.pk}-unscored.csv", _gaps(model))


def _gaps(model: Model) -> Iterator[tuple[str, ...]]:
    """A header, and then a row for each exam of the dataset that lacks any score."""
    yield "exam_id", "gap", "findings"
    scores = stored_scores(model)
    names = np.array([finding.name for finding in scores.findings])
    exams = model.dataset.exams.order_by("pk").values_list("pk", "source_id")
    for batch in chunked(exams.iterator(BATCH), BATCH):
        ids = np.array([pk for pk, _ in batch])
        _, is_listed = places_in(scores.exam_ids, ids)
        lacks = np.isnan(scores.at(ids, [finding.key for finding in scores.findings]))
        for row in np.flatnonzero(lacks.any(axis=1)):
            if not is_listed[row]:
                yield (
                    batch[row][1],
                    "not in the table" if model.is_outside else "not scored yet",
                    "",
                )
            elif lacks[row].all():
                yield batch[row][1], "no score", ""
            else:
                yield batch[row][1], "no score for some findings", "; ".join(names[lacks[row]])
