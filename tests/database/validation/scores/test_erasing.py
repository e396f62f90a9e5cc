import datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from catalog.removal import find_patient, request_removal
from catalog.undoing import why_not_undone
from common.uploads import keep_uploads
from readroom.snapshots import KEPT
from tests.database.building import ingest, run_jobs
from tests.database.loop.walking import every_row
from tests.database.validation.scores.scoring import import_scores, scores_by_exam
from validation.scores.choices import Choices
from validation.scores.erasing import discard_abandoned
from validation.scores.importing import create_import, request_preview
from validation.scores.models import new_folder_name

TABLE = "exam_id,mass\nsecret-1,0.1\nsecret-1,0.1\ne3,0.3\nsecret-2,0.2\n"


@pytest.fixture
def unread(ward):
    source = create_import(ward, keep_uploads([SimpleUploadedFile("s.csv", TABLE.encode())]))
    ingest(ward, [{"exam_id": "secret-1", "patient_id": "gone", "report": "Mass."}])
    request_preview(source, None, Choices())
    run_jobs()
    return source


def test_removing_a_patient_leaves_no_score_row_upload_or_stray_file(ward, admin, unread):
    model = import_scores(ward, TABLE)
    ingest(ward, [{"exam_id": "secret-2", "patient_id": "gone", "report": "Mass."}])
    stray = model.folder.with_name(new_folder_name(ward))
    stray.mkdir()
    assert "secret-2" in str(list(model.imports.get().rejections.values()))
    request_removal(find_patient(ward, "gone"), admin)
    run_jobs()
    assert scores_by_exam(model, "mass") == {"e3": 0.3}
    assert not unread.file.exists() and not stray.exists()
    import_scores(ward, TABLE, "Later")
    assert "secret" not in str(every_row(()))


def test_a_model_blocks_an_undo_and_is_in_backups(ward):
    model = import_scores(ward, TABLE)
    assert f"model {model.pk}" in why_not_undone(ward.imports.get())
    assert model.folder.parent.name in KEPT


def test_an_upload_that_no_one_came_back_to_is_discarded(ward, unread):
    discard_abandoned(timezone.now() - datetime.timedelta(days=1))
    assert ward.score_imports.exists()
    discard_abandoned(timezone.now() + datetime.timedelta(days=1))
    assert not ward.score_imports.exists()
