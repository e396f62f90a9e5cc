import os
from pathlib import Path

from corpus.formats.records import ImageRecord, Rejected


def image_inside(folder: Path, name: str, view: str) -> ImageRecord | Rejected:
    """The image that a table names, provided that the name stays inside the table's folder.

    Links are not followed here: whoever put one in the folder meant it, and archives bring none.
    """
    path = Path(os.path.normpath(folder / name.replace("\\", "/")))
    if "\0" in name or not path.is_relative_to(folder):
        return Rejected(name, "the path leads outside the table's folder")
    return ImageRecord(name, path, view)
