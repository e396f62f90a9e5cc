import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from common.refusal import Refusal
from corpus.formats.limits import MAX_ARCHIVE_MEMBERS, MAX_UNPACKED_BYTES


def unpacked(paths: Iterable[Path], scratch: Path) -> Iterator[Path]:
    """The paths, with each archive replaced by the folder under `scratch` that it unpacks to."""
    for number, path in enumerate(paths):
        if path.suffix.lower() == ".zip" and path.is_file():
            folder = scratch / f"unpacked-{number}" / path.stem
            _unpack_zip(path, folder)
            yield folder
        else:
            yield path


def _unpack_zip(archive: Path, folder: Path) -> None:
    """zipfile keeps members inside `folder`, makes no links, and stops at the declared sizes."""
    try:
        with zipfile.ZipFile(archive) as opened:
            members = opened.infolist()
            if len(members) > MAX_ARCHIVE_MEMBERS:
                raise Refusal(
                    f"{archive.name} has over {MAX_ARCHIVE_MEMBERS:,} members, the limit."
                )
            if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
                limit = MAX_UNPACKED_BYTES // 2**30
                raise Refusal(f"{archive.name} unpacks to over {limit} GiB, the limit.")
            opened.extractall(folder)
    except (zipfile.BadZipFile, RuntimeError, EOFError) as error:
        raise Refusal(f"{archive.name} cannot be unpacked: {error}") from None
