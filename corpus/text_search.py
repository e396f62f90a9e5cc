"""Searching reports through their sentences, which are far fewer, and indexed on PostgreSQL."""

from contextlib import suppress

from django.db import IntegrityError, NotSupportedError, ProgrammingError, connection
from django.db.models import Exists, OuterRef, QuerySet

from accounts.models import Dataset
from corpus.models import Exam, Occurrence, Report

# Up to here it is quicker to list a word's reports. Above, reading reports in order soon finds one.
FEW = 3000
WORTH_INDEXING = 50_000


def index_sentences(count: int) -> None:
    """Not by a migration: a first import is quicker without it, and a small site needs none."""
    if connection.vendor == "postgresql" and count >= WORTH_INDEXING:
        # Without the right to make the extension, or beside another job that does, go on without.
        with (
            suppress(ProgrammingError, NotSupportedError, IntegrityError),
            connection.cursor() as cursor,
        ):
            cursor.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
            cursor.execute(
                "CREATE INDEX IF NOT EXISTS sentence_trigrams "
                "ON corpus_sentence USING gin (UPPER(text) gin_trgm_ops)"
            )


def with_words(exams: QuerySet[Exam], dataset: Dataset, words: list[str]) -> QuerySet[Exam]:
    """Those whose current report has every word, in any case and as part of a longer one."""
    reports = Report.objects.filter(is_current=True)
    for word in words:
        reports = reports.filter(text__icontains=word)
    # The index holds three letters at a time, and a sentence lacks its report's full stops.
    for word in sorted((w for w in words if len(w) > 2 and w.isalnum()), key=len, reverse=True)[:3]:
        sentences = dataset.sentences.filter(text__icontains=word).values_list("pk", flat=True)
        if len(ids := list(sentences[: FEW + 1])) <= FEW:
            places = Occurrence.objects.filter(sentence__in=ids).values_list("report", flat=True)
            if len(containing := list(places[: FEW + 1])) <= FEW:
                having = reports.filter(pk__in=containing).values_list("exam", flat=True)
                return exams.filter(pk__in=list(having))
    return exams.filter(Exists(reports.filter(exam=OuterRef("pk"))))
