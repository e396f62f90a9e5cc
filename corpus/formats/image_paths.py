"""Finding the image that a table names."""

import itertools
import os
from pathlib import Path

from corpus.formats import chexpert
from corpus.formats.records import ImageRecord, Rejected
from corpus.formats.view_words import View


def image_inside(folder: Path, name: str, view: View) -> ImageRecord | Rejected:
    """The image that a table names, provided that the name stays inside the table's folder.

    Links are not followed here: whoever put one in the folder meant it, and archives bring none.
    """
    relative = name.replace("\\", "/")
    path = Path(os.path.normpath(folder / relative))
    if "\0" in name or not path.is_relative_to(folder):
        return Rejected(name, "the path leads outside the table's folder")
    # Public sets keep their files in images/, or begin each path with the folder's own name.
    inside = path.relative_to(folder)
    places = [path, folder / "images" / inside]
    if inside.parts[:1] == (folder.name,):
        places.append(folder.parent / inside)
    elsewhere = chexpert.places_of(folder, relative)
    found = next(filter(os.path.isfile, itertools.chain(places, elsewhere)), path)
    return ImageRecord(name, found, *view)
