import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile

from common.refusal import Refusal

MAX_UPLOAD_BYTES = 4 * 2**30


def save_upload(upload: UploadedFile, folder: Path) -> Path:
    """Django has already cut the name down to its last part."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / (upload.name or "upload")
    if len(path.name.encode(errors="replace")) > 255:
        raise Refusal("A file's name is over 255 bytes, the limit.")
    with path.open("wb") as file:
        shutil.copyfileobj(upload, file)
    return path


def keep_uploads(uploads: Sequence[UploadedFile]) -> Path:
    """For a job to read: the one file, or the folder with the several."""
    if sum(upload.size or 0 for upload in uploads) > MAX_UPLOAD_BYTES:
        raise Refusal(f"The upload is over {MAX_UPLOAD_BYTES // 2**30} GiB, the limit.")
    folder = uploads_folder() / uuid.uuid4().hex / "uploaded files"
    try:
        for upload in uploads:
            if (folder / (upload.name or "")).is_file():
                raise Refusal(f"Two files are named {upload.name}. Upload their folders as a zip.")
            path = save_upload(upload, folder)
    except (Refusal, OSError):
        shutil.rmtree(folder.parent, ignore_errors=True)
        raise
    return path if len(uploads) == 1 else folder


def discard_uploads(paths: Iterable[Path]) -> None:
    """Of the paths, only those that Readroom itself stored."""
    for path in (path for path in paths if uploads_folder() in path.parents):
        own = uploads_folder() / path.relative_to(uploads_folder()).parts[0]
        shutil.rmtree(own, ignore_errors=True)


def uploads_folder() -> Path:
    return settings.READROOM_HOME / "uploads"


def stored_path(path: Path) -> str:
    """Relative to the home if it is inside, so that the site can move."""
    home = settings.READROOM_HOME
    return str(path.relative_to(home) if path.is_relative_to(home) else path)


@contextmanager
def on_disk(upload: UploadedFile) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="upload-", dir=settings.READROOM_HOME) as folder:
        yield save_upload(upload, Path(folder))
