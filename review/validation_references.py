"""A closed study's reference standard, as a reference for validating any model."""

from collections import defaultdict

from django.db.models import QuerySet

from accounts.models import Dataset
from review.models import Case, Opinion, Study
from validation.reports.references import Reference, ReferenceKind, reference_of

STUDY = "study"


def _with_a_reference(dataset: Dataset) -> QuerySet[Study]:
    return dataset.studies.filter(state=Study.State.CLOSED).exclude(reference="").defer("results")


def _load(study: Study) -> Reference:
    opinions = Opinion.objects.filter(case__in=study.counted_cases).exclude(reference=None)
    answers: dict[int, dict[str, bool]] = defaultdict(dict)
    sources = set()
    columns = ("case__exam", "question__finding__key", "reference", "reference_source")
    for exam, key, truth, source in opinions.values_list(*columns):
        answers[exam][key] = bool(truth)
        sources.add(source)
    notes = [f"It is a reader study's reference standard for {len(answers):,} cases."]
    if sources - {Study.Reference.UPLOADED}:
        notes.append("People read the images to make it.")
        if study.has_simulated_readers:
            notes[-1] = "Simulated readers made it."
    if Study.Reference.UPLOADED in sources:
        notes.append("It has answers from a table, and Readroom cannot tell how those were made.")
    keys = list(study.questions.values_list("finding__key", flat=True))
    is_enriched = study.counted_cases.exclude(pool=Case.Pool.RANDOM).exists()
    return reference_of(answers, keys, notes, is_enriched=is_enriched)


STUDIES = ReferenceKind(
    "Reader studies",
    choices=_with_a_reference,
    name_of=lambda study: f"the reference standard of the study “{study}”",
    load=_load,
)
