"""Blinding. Whatever shows a report, label or prediction to a user asks `withheld_splits`.

A whole split is withheld, because hiding single exams would show which ones were drawn.
"""

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts.models import Dataset, User
from corpus.models import Embargo, Exam, Occurrence


def withheld_splits(user: User, dataset: Dataset) -> set[str]:
    return set(Embargo.objects.filter(user=user, dataset=dataset).values_list("split", flat=True))


def require_visible(user: User, dataset: Dataset, *splits: str) -> None:
    if withheld := sorted(withheld_splits(user, dataset) & set(splits)):
        raise PermissionDenied(
            f"You are a reader in an open study, so the {' and '.join(withheld)} split "
            "is withheld from you until it closes."
        )


def visible_exams(user: User, dataset: Dataset) -> QuerySet[Exam]:
    return dataset.exams.exclude(patient__split__in=withheld_splits(user, dataset))


def visible_occurrences(user: User, dataset: Dataset) -> QuerySet[Occurrence]:
    """Narrow it to sentences or reports of the dataset."""
    withheld = withheld_splits(user, dataset)
    return Occurrence.objects.exclude(report__exam__patient__split__in=withheld)


def sentence_is_visible(user: User, dataset: Dataset, field: str = "sentence") -> Q:
    """A filter on `field`: a sentence that only withheld reports contain is withheld too."""
    if not withheld_splits(user, dataset):
        return Q()
    return Q(Exists(visible_occurrences(user, dataset).filter(sentence=OuterRef(field))))


def impose_embargo(holder: str, user: User, dataset: Dataset, split: str) -> None:
    Embargo.objects.get_or_create(holder=holder, user=user, dataset=dataset, split=split)


def lift_embargoes(holder: str) -> None:
    Embargo.objects.filter(holder=holder).delete()
