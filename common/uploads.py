import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile


def save_upload(upload: UploadedFile, folder: Path) -> Path:
    """Django has already cut the name down to its last part."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / (upload.name or "upload")
    with path.open("wb") as file:
        shutil.copyfileobj(upload, file)
    return path


@contextmanager
def on_disk(upload: UploadedFile) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="upload-", dir=settings.READROOM_HOME) as folder:
        yield save_upload(upload, Path(folder))
