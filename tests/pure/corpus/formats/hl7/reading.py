from tests.messages import header, joined
from tests.pure.reading import exams_of, labelled, write


def read_feed(tmp_path, content):
    return exams_of(write(tmp_path / "in", {"feed": content}))


def versions_in(tmp_path, *segments):
    """Each record's status and labelled sentences, and then the cause of each rejection."""
    exams, rejected = read_feed(tmp_path, joined(header(), *segments))
    return [(exam.status, *labelled(exam.report)) for exam in exams] + list(rejected.values())
