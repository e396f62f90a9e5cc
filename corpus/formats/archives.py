"""Unpacking zip and tar within limits. Only plain files are written, and only into one folder."""

import gzip
import json
import lzma
import shutil
import stat
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from common.refusal import Refusal
from corpus.formats import limits
from corpus.formats.records import File, Rejected

ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
LEFT_OUT = ".readroom-left-out.json"
DAMAGED = (
    zipfile.BadZipFile,
    tarfile.TarError,
    gzip.BadGzipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,  # cut short
    RuntimeError,  # encrypted
)


class Allowance:
    """What one packed file may still unpack to, with the archives inside it."""

    def __init__(self, packed: File, is_text: bool = False) -> None:
        self._name = packed.name
        by_ratio = packed.path.stat().st_size * limits.MAX_PACKING_RATIO
        harmless = limits.HARMLESS_TEXT_BYTES if is_text else limits.HARMLESS_UNPACKED_BYTES
        self._by_ratio = max(by_ratio, harmless)
        self._bytes = self._members = 0

    def spend(self, size: int, members: int = 1) -> None:
        self._bytes += size
        self._members += members
        if self._members > limits.MAX_ARCHIVE_MEMBERS:
            excess = f"has over {limits.MAX_ARCHIVE_MEMBERS:,} members"
        elif self._bytes > limits.MAX_UNPACKED_BYTES:
            excess = f"unpacks to over {limits.MAX_UNPACKED_BYTES // 2**30} GiB"
        elif self._bytes > self._by_ratio:
            excess = f"unpacks to over {limits.MAX_PACKING_RATIO} times its size"
        else:
            return
        raise Refusal(f"{self._name} {excess}, the limit.")


class Member(NamedTuple):
    name: str
    open: Callable[[], IO[bytes] | None] | None  # None for a link or a device


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(ARCHIVE_SUFFIXES)


def unpack(archive: File, folder: Path, allowance: Allowance) -> list[Rejected]:
    """Returns the members that were left out. A folder that was finished before is kept."""
    if not folder.exists():
        members = _zip_members if archive.path.suffix.lower() == ".zip" else _tar_members
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True) as name:
            draft = Path(name) / "members"
            draft.mkdir()
            try:
                causes = [(m.name, _write(m, draft)) for m in members(archive.path, allowance)]
            except DAMAGED as error:
                raise Refusal(f"{archive.name} cannot be unpacked: {str(error)[:200]}") from None
            (draft / LEFT_OUT).write_text(json.dumps([pair for pair in causes if pair[1]]))
            draft.rename(folder)
    return [Rejected(*pair) for pair in json.loads((folder / LEFT_OUT).read_text())]


def spend_on_zip(opened: zipfile.ZipFile, allowance: Allowance) -> None:
    """zipfile stops at the sizes that members declare, so these can be trusted."""
    allowance.spend(sum(info.file_size for info in opened.infolist()), len(opened.infolist()))


def _zip_members(path: Path, allowance: Allowance) -> Iterator[Member]:
    with zipfile.ZipFile(path) as opened:
        spend_on_zip(opened, allowance)
        for info in opened.infolist():
            if not info.is_dir():
                is_link = stat.S_ISLNK(info.external_attr >> 16)
                yield Member(info.filename, None if is_link else partial(opened.open, info))


def _tar_members(path: Path, allowance: Allowance) -> Iterator[Member]:
    with tarfile.open(path) as opened:
        for info in opened:
            allowance.spend(info.size)
            if not info.isdir():
                yield Member(info.name, partial(opened.extractfile, info) if info.isreg() else None)


def _write(member: Member, folder: Path) -> str:
    """Returns why the member was not written, or nothing."""
    name = PurePosixPath(member.name.replace("\\", "/"))
    if name.is_absolute() or ".." in name.parts or name.parts[:1] in ((), (LEFT_OUT,)):
        return "the member's path leads outside the archive"
    if len(name.parts) > limits.MAX_FOLDER_NESTING:
        return f"the member is over {limits.MAX_FOLDER_NESTING} folders deep, the limit"
    if max(len(part.encode(errors="replace")) for part in name.parts) > 255:
        return "the member's name is over 255 bytes, the limit"
    if member.open is None or (content := member.open()) is None:
        return "the member is a link or a device, not a file"
    try:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if (folder / name).is_file():
            return "an earlier member of the archive has the same name"
        with content, (folder / name).open("wb") as file:
            shutil.copyfileobj(content, file)
    except (FileExistsError, NotADirectoryError, IsADirectoryError):
        return "the archive has a file and a folder of this name"
    return ""
