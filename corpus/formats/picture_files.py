"""A PNG or JPEG that no table lists. Its name gives its exam, and perhaps its view."""

import re

from corpus.formats.records import ExamRecord, File, ImageRecord, Records
from corpus.formats.view_words import view_in

OPEN_I_NAME = re.compile(r"(?:CXR)?(\d+)_(?:\d+_)?IM-\d+")
NAME_AND_VIEW = re.compile(r"(?:(.+)[_. -])?(pa|ap|frontal|lat|lateral|ll)[_ -]?\d*", re.IGNORECASE)


def read_picture_file(file: File) -> Records:
    exam_id, view = file.path.stem, ""
    if open_i := OPEN_I_NAME.match(exam_id):
        exam_id = open_i[1]
    elif named := NAME_AND_VIEW.fullmatch(exam_id):
        exam_id, view = named[1] or file.path.parent.name, named[2]
    yield ExamRecord(file.name, exam_id, images=[ImageRecord(*file, *view_in(view))])
