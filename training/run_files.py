"""Keeping a run's folder from a process that no longer has the right to write there."""

import os
import shutil
import uuid
from pathlib import Path

from django.db import transaction

from training.models import Run


def move_to_new_folder(run: Run) -> None:
    """An earlier attempt's process may wake up and write, but it knows only the old name.

    Call it in a transaction. The old folder stays whole until that commits.
    """
    earlier = run.folder.path
    run.folder_name = uuid.uuid4()
    run.save(update_fields=["folder_name"])
    if earlier.exists():
        # Links are as good as copies here, since a run's files are replaced and never rewritten.
        drafts = shutil.ignore_patterns(".*")
        shutil.copytree(earlier, run.folder.path, copy_function=os.link, ignore=drafts)
        transaction.on_commit(lambda: shutil.rmtree(earlier, ignore_errors=True))


def delete_if_disowned(folder: Path) -> None:
    if not Run.objects.filter(folder_name=folder.name).exists():
        shutil.rmtree(folder, ignore_errors=True)
