import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile

from common.refusal import Refusal
from common.uploads import keep_uploads
from jobs import dispatch
from jobs.claims import ClaimLost, claim_job
from ml.manifest import Manifest
from tests.database.building import patients_in
from training.erasing import erase_from_training
from training.manifests import training_manifest
from training.new_exams import request_scores
from training.runs import create_run


def test_a_patient_goes_from_scoring_jobs_and_from_a_run_that_is_training(
    label_set, dataset, admin, monkeypatch, django_capture_on_commit_callbacks
):
    monkeypatch.setattr("jobs.dispatch._wake_worker", lambda job: None)
    exam = dataset.exams.get(source_id="train-exam-0")
    patient_id = next(patients_in("train"))
    run = create_run(label_set, admin, "quick", {})
    training_manifest(label_set)[0].save(run.folder.manifest)
    training, old_folder = claim_job(run.job_id), run.folder.path
    upload = keep_uploads([SimpleUploadedFile(f"{patient_id}.png", b"pixels")])
    waiting, done = (request_scores(run, admin, upload) for _ in range(2))
    theirs = ["train-exam-0", f"{patient_id}_pa.png", "new-exam", "renamed-copy"]
    done.state = "done"
    done.result = {
        "predictions": {name: {"mass": 0.5} for name in [*theirs, "train-exam-01"]},
        "rejected": [{"item": "new-exam", "cause": "x"}, {"item": "another", "cause": "x"}],
        "warnings": ["renamed-copy: its one image has no view."],
        "fingerprints": {
            "new-exam": [exam.patient.pseudonym],
            "renamed-copy": [exam.images.get().pixel_digest],
        },
    }
    done.save()
    leftover = settings.READROOM_HOME / f"scoring-{dataset.pk}-killed"
    leftover.mkdir()

    with django_capture_on_commit_callbacks(execute=True):
        erase_from_training(exam.patient)

    for row in (run, done, waiting):
        row.refresh_from_db()
    assert done.result == {
        "predictions": {"train-exam-01": {"mass": 0.5}},
        "rejected": [{"item": "another", "cause": "x"}],
        "warnings": [],
        "fingerprints": {},
    }
    assert (done.params["path"], waiting.params["path"], waiting.state) == ("", "", "cancelled")
    assert not any(path.exists() for path in (upload, leftover, old_folder))
    with pytest.raises(Refusal, match="no longer kept"):
        dispatch.retry(waiting, admin)
    with pytest.raises(ClaimLost):
        training.update()
    manifest = Manifest.load(run.folder.manifest)
    assert (run.job.state, run.job.attempts) == ("queued", 0)
    assert exam.pk not in manifest.exam_ids[manifest.labelled("train")]
    assert len(manifest.labelled("train")) == 11
