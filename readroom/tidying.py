"""Deleting what has expired, and what killed jobs left behind."""

import contextlib
import shutil
import time
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.contrib.sessions.models import Session
from django.utils import timezone

from accounts.models import Invitation
from accounts.repeated_forms import forget_old_forms
from catalog.importing import discard_import
from common.refusal import Refusal
from corpus.models import Import
from ml.cache import delete_unused_shards
from readroom.snapshots import release_abandoned_files
from training.manifests import cache_root
from validation.scores.erasing import discard_abandoned

ABANDONED_AFTER = timedelta(days=7)


def tidy() -> None:
    now = timezone.now()
    home = settings.READROOM_HOME
    Session.objects.filter(expire_date__lt=now).delete()
    Invitation.objects.filter(expires_at__lt=now).delete()
    forget_old_forms()
    for source in Import.objects.filter(
        job=None, preview_job__created_at__lt=now - ABANDONED_AFTER
    ):
        with contextlib.suppress(Refusal):  # It has just been started.
            discard_import(source)
    discard_abandoned(now - ABANDONED_AFTER)
    for folder in filter(_is_old, [*home.glob("scoring-*"), *home.glob("upload-*")]):
        shutil.rmtree(folder, ignore_errors=True)
    release_abandoned_files()
    delete_unused_shards(cache_root())


def _is_old(path: Path) -> bool:
    return time.time() - path.stat().st_mtime > ABANDONED_AFTER.total_seconds()
