"""Taking a patient out of all that `training` keeps. Weights and results over many exams stay."""

import re
import shutil
from collections.abc import Collection

import numpy as np
from django.conf import settings
from django.db.models.functions import Now

from accounts.models import Dataset
from corpus.identity import patient_key, pseudonym_of
from corpus.models import Image, Patient
from jobs.models import Job
from jobs.recovery import restart
from ml.cache import KEY, cached_keys, erase_images
from ml.files import replacing
from ml.manifest import MASKED, Manifest
from ml.scores import Scores
from training.heat_maps import EXPLAIN
from training.manifests import cache_root
from training.models import Run
from training.new_exams import PREDICT, ScoredUpload, forget_upload
from training.run_files import move_to_new_folder
from training.scoring import scratch_prefix

UPLOAD_DELETED = (
    "A patient was removed, and these files may have held them, so they were deleted. "
    "Send the other exams to be scored again."
)
WORD = re.compile(r"[^\W_]+")
LONGEST_PATIENT_ID_WORDS = 6


def erase_from_training(patient: Patient, other_ids: Collection[str] = ()) -> None:
    """Call it in the transaction that removes the patient, before their rows are deleted.

    `other_ids` are further ids of their exams, such as DICOM UIDs.
    """
    # No job can be added to the dataset while its row is locked.
    dataset = Dataset.objects.select_for_update().get(pk=patient.dataset_id)
    exam_ids = list(patient.exams.values_list("pk", flat=True))
    images = list(Image.objects.filter(exam__in=exam_ids))

    # With their rows locked, no worker can start on these until the patient has gone.
    unfinished = dataset.jobs.filter(pk__in=dataset.runs.values("job")).exclude(
        state=Job.State.DONE
    )
    locked = [job.pk for job in unfinished.select_for_update(no_key=True)]
    restart(unfinished, "A patient was removed. Going on without them.")
    for run in dataset.runs.all():
        if run.job_id in locked:
            move_to_new_folder(run)
        erase_from_run(run, exam_ids)
    # Another exam's copy of the same file is resized again when a run needs it.
    erase_images(cache_root(), np.array([image.sha256 for image in images], KEY))

    dataset.jobs.filter(kind=EXPLAIN, params__exam_id__in=exam_ids).delete()
    traces = Traces(patient, images, other_ids)
    for job in dataset.jobs.filter(kind=PREDICT).select_for_update(no_key=True):
        _erase_from_scoring_job(job, traces)
    for folder in settings.READROOM_HOME.glob(f"{scratch_prefix(dataset)}*"):
        shutil.rmtree(folder, ignore_errors=True)


def erase_unused_images() -> None:
    """The resized pixels and the features of images that no dataset has any longer."""
    # The caches are listed first, so that an image which arrives meanwhile is not taken for one.
    cached = cached_keys(cache_root())
    if len(cached):
        stored = Image.objects.values_list("sha256", flat=True).iterator(50_000)
        erase_images(cache_root(), np.setdiff1d(cached, np.fromiter(stored, KEY)))


def used_any(run: Run, exam_ids: Collection[int]) -> bool:
    if not run.folder.manifest.exists():
        return False
    with np.load(run.folder.manifest) as manifest:
        rows = np.isin(manifest["exam_ids"], list(exam_ids))
        # An exam that has been erased keeps its row, with no image.
        return bool(rows.any() and (manifest["images"][rows] != b"").any())


def erase_from_run(run: Run, exam_ids: Collection[int]) -> None:
    if not used_any(run, exam_ids):
        return
    folder = run.folder
    manifest = Manifest.load(folder.manifest)
    rows = np.flatnonzero(np.isin(manifest.exam_ids, list(exam_ids)))
    for path in (folder.scores, folder.out_of_fold):
        if path.exists():
            scores = Scores.load(path)
            scores.at(np.setdiff1d(scores.rows, rows)).save(path)
    if folder.predictions.exists():
        with np.load(folder.predictions) as stored, replacing(folder.predictions) as draft:
            kept = ~np.isin(stored["exam_ids"], list(exam_ids))
            np.savez(draft, allow_pickle=False, **{name: stored[name][kept] for name in stored})
    # The rows are blanked and not dropped, since scores know exams by their rows. The manifest
    # comes last, so that an erasure that was killed halfway is done again.
    manifest.images[rows] = b""
    manifest.sexes[rows] = b""
    manifest.labels[rows] = MASKED
    manifest.ages[rows] = -1
    manifest.patients[rows] = -1
    manifest.save(folder.manifest)


class Traces:
    """What gives a patient away in a scoring job's result."""

    def __init__(
        self, patient: Patient, images: Collection[Image], other_ids: Collection[str]
    ) -> None:
        self._pseudonym = patient.pseudonym
        self._fingerprints = {patient.pseudonym, *(image.pixel_digest for image in images)}
        self._names = {*patient.exams.values_list("source_id", flat=True), *other_ids}

    def own_exams(self, result: ScoredUpload) -> set[str]:
        """The upload's ids for the patient's exams. From here on, they count as traces too."""
        exams = {
            exam
            for exam in [*result.predictions, *result.fingerprints]
            if self._fingerprints.intersection(result.fingerprints.get(exam, []))
            or self.are_in(exam)
        }
        self._names |= exams
        return exams

    def are_in(self, text: str) -> bool:
        for name in self._names:
            if name in text and re.search(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", text):
                return True
        # The patient's own id is not stored, so each stretch of words is tried as one.
        words = list(WORD.finditer(text))
        return any(
            pseudonym_of(patient_key(text[first.start() : last.end()], "")) == self._pseudonym
            for place, first in enumerate(words)
            for last in words[place : place + LONGEST_PATIENT_ID_WORDS]
        )


def _erase_from_scoring_job(job: Job, traces: Traces) -> None:
    result = job.result_as(ScoredUpload)
    if result:
        for exam in traces.own_exams(result):
            result.predictions.pop(exam, None)
            result.fingerprints.pop(exam, None)
        result.warnings = [each for each in result.warnings if not traces.are_in(each)]
        result.rejected = [
            each for each in result.rejected if not traces.are_in(f"{each.item} {each.cause}")
        ]
        job.result = result.model_dump(mode="json")
        job.save(update_fields=["result"])
    elif job.params["path"]:
        # Its files have not been read, so there is no telling whom they hold.
        Job.objects.filter(pk=job.pk).update(
            state=Job.State.CANCELLED, claim=None, error=UPLOAD_DELETED, finished_at=Now()
        )
    forget_upload(job)
