"""Taking a patient out of outside models, and deleting uploads that no one came back to."""

import contextlib
import datetime
import shutil
from collections.abc import Collection

from django.conf import settings
from django.db.models import Q

from accounts.models import Dataset
from common.refusal import Refusal
from common.uploads import discard_uploads
from corpus.formats.records import Rejected
from corpus.removed import RemovedIds
from jobs.dispatch import cancel
from validation.scores.importing import delete_unread, discard_import
from validation.scores.models import FOLDER, ScoreImport, ScoreRejection
from validation.scores.score_files import erase_scores

HIDDEN_NAME = "a file that named a removed patient"


def erase_from_models(dataset: Dataset, exam_ids: Collection[int]) -> None:
    """It may be done again. A run's scores are `training`'s to erase."""
    folders = {model.folder for model in dataset.models.filter(run=None)}
    for folder in folders:
        erase_scores(folder, exam_ids)
    for stray in set((settings.READROOM_HOME / FOLDER).glob(f"{dataset.pk}-*")) - folders:
        shutil.rmtree(stray, ignore_errors=True)


def erase_from_score_imports(dataset: Dataset, removed: RemovedIds) -> None:
    """There is no telling whom an unread table holds, so it goes whole."""
    for source in dataset.score_imports.filter(model=None):
        if source.newest_job and source.is_busy:
            cancel(source.newest_job, None)
        # Now and not on commit, since a kill in between would leave a file that no row names.
        discard_uploads([source.file])
        delete_unread(source)
    for source in dataset.score_imports.all():
        if removed.named_in(source.file_name):
            source.file_name = HIDDEN_NAME
            source.save(update_fields=["file_name"])
    erased = []
    for row in ScoreRejection.objects.filter(source__dataset=dataset).iterator():
        written = Rejected(row.item, row.cause)
        if (shown := removed.without_ids(written)) != written:
            erased.append(ScoreRejection(pk=row.pk, item=shown.item, cause=shown.cause))
    ScoreRejection.objects.bulk_update(erased, ["item", "cause"], batch_size=500)


def discard_abandoned(before: datetime.datetime) -> None:
    old = Q(preview_job=None, created_at__lt=before) | Q(preview_job__created_at__lt=before)
    for source in ScoreImport.objects.filter(old, model=None):
        with contextlib.suppress(Refusal):  # It has just been started.
            discard_import(source)
