"""Every file under some paths, with archives unpacked."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from common.refusal import Refusal
from corpus.formats.archives import LEFT_OUT, Allowance, is_archive, unpack
from corpus.formats.limits import MAX_ARCHIVE_NESTING, MAX_FOLDER_NESTING
from corpus.formats.records import File, Rejected

# What an operating system or Office leaves in a folder. Nobody sent it, so it is not listed.
SYSTEM_FILE = re.compile(
    r"\._.*|\.ds_store|__macosx|thumbs\.db|desktop\.ini|~\$.*|\.~lock\..*", re.IGNORECASE
)
# What publishers put beside data. Read as reports, these would become exams.
ABOUT_THE_DATA = re.compile(
    r"dicomdir|index\.html|(readme|licen[cs]e|copying|changelog|sha256sums)\b.*", re.IGNORECASE
)


class Walk:
    def __init__(self, scratch: Path) -> None:
        self.rejected: list[Rejected] = []
        self._scratch = scratch
        self._archives = 0

    def files(self, path: Path) -> list[File]:
        if not path.exists():
            raise Refusal(f"{path} does not exist.")
        found = self._listed(path) if path.is_dir() else [File(path.name, path)]
        return [each for file in found for each in self._opened(file, None, 0)]

    def _listed(self, root: Path, below: str = "") -> Iterator[File]:
        try:
            entries = sorted(os.scandir(root / below), key=lambda entry: entry.name)
        except OSError as error:
            cause = f"the folder cannot be read: {error.strerror}"
            self.rejected.append(Rejected(below or root.name, cause))
            return
        for entry in entries:
            if SYSTEM_FILE.fullmatch(entry.name) or entry.name == LEFT_OUT:
                continue
            if entry.name.startswith("."):
                cause = "it is hidden; to import it, take the dot from its name"
                self.rejected.append(Rejected(below + entry.name, cause))
            elif ABOUT_THE_DATA.fullmatch(entry.name):
                cause = "by its name it describes the data; to import it, rename it"
                self.rejected.append(Rejected(below + entry.name, cause))
            elif entry.is_file():
                yield File(below + entry.name, Path(entry.path))
            elif not entry.is_dir() or Path(entry.path).resolve() in Path(entry.path).parents:
                self.rejected.append(Rejected(below + entry.name, "it is not a file or a folder"))
            elif below.count("/") >= MAX_FOLDER_NESTING:
                raise Refusal(f"{root.name} is over {MAX_FOLDER_NESTING} folders deep, the limit.")
            else:
                yield from self._listed(root, f"{below}{entry.name}/")

    def _opened(self, file: File, allowance: Allowance | None, depth: int) -> Iterator[File]:
        if not is_archive(file.path):
            yield file
            return
        if depth == MAX_ARCHIVE_NESTING:
            raise Refusal(f"Archives lie over {MAX_ARCHIVE_NESTING} deep in others, the limit.")
        self._archives += 1
        # Named after the archive, since a folder's name can be an exam's id.
        folder = self._scratch / str(self._archives) / (file.path.name.split(".")[0] or "archive")
        allowance = allowance or Allowance(file)
        self.rejected += unpack(file, folder, allowance)
        for member in self._listed(folder):
            yield from self._opened(member, allowance, depth + 1)
