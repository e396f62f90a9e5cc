from corpus.formats.checks import checked_records
from corpus.formats.layouts import open_sources
from corpus.formats.records import ExamRecord, ReadOptions, Rejected


def sources_of(path, **options):
    return open_sources([path], path.parent / f".{path.name}-unpacked", ReadOptions(**options))


def records_of(path, **options):
    return [record for source in sources_of(path, **options) for record in source.records]


def exams_of(path, **options):
    """The checked and masked records, and the causes of the rejected by item."""
    records = list(checked_records(sources_of(path, **options)))
    rejected = {each.item: each.cause for each in records if isinstance(each, Rejected)}
    return [each for each in records if isinstance(each, ExamRecord)], rejected
