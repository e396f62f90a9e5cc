"""Searching reports through their sentences, which are far fewer, and indexed on PostgreSQL."""

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When

from accounts.models import Dataset
from corpus.models import Exam, Occurrence, Report

# Up to here it is quicker to list a word's reports. Above, reading reports in order soon finds one.
FEW = 3000


def with_words(exams: QuerySet[Exam], dataset: Dataset, words: list[str]) -> QuerySet[Exam]:
    """Those whose current report has every word, in any case and as part of a longer one."""
    # PostgreSQL takes every word for rare, and would read all reports before it sorts them.
    # It cannot see into a CASE, and so reads in order and stops when the page is full.
    has_words = When(Q(*(Q(text__icontains=word) for word in words), is_current=True), then=True)
    reports = Report.objects.filter(Case(has_words, default=False))
    # The index holds three letters at a time, and a sentence lacks its report's full stops.
    for word in sorted((w for w in words if len(w) > 2 and w.isalnum()), key=len, reverse=True)[:3]:
        sentences = dataset.sentences.filter(text__icontains=word).values_list("pk", flat=True)
        if len(ids := list(sentences[: FEW + 1])) <= FEW:
            places = Occurrence.objects.filter(sentence__in=ids).values_list("report", flat=True)
            if len(containing := list(places[: FEW + 1])) <= FEW:
                having = reports.filter(pk__in=containing).values_list("exam", flat=True)
                return exams.filter(pk__in=list(having))
    return exams.filter(Exists(reports.filter(exam=OuterRef("pk"))))
