"""Recognising a removed patient, from digests that say nothing without the site's key."""

import functools
import re
from collections.abc import Iterator

from django.db import transaction
from django.utils import timezone

from accounts.audit import audit
from accounts.models import Dataset, User
from corpus.formats.records import ExamRecord, Rejected
from corpus.identity import patient_key, pseudonym_of
from corpus.models import Removal
from corpus.sentence_rows import sentence_digest

REMOVED = "this patient was removed from the dataset; an admin can lift that"
NO_NAME = "an item of a removed patient"
WORD = re.compile(r"[^\W\d_]+|\d+")
POSITION = re.compile(r"\b(?:line|row|message|record) [\d,]+")
MOST_WORDS_IN_ID = 24
# In running text, a shorter id could not be told from a count or a word.
SHORTEST_ID_IN_TEXT = 4


def patient_digest(pseudonym: str) -> str:
    return pseudonym_of(f"removed patient:{pseudonym}")


def exam_digest(key: str) -> str:
    """`key` is an exam id or a study UID."""
    return pseudonym_of(f"removed exam:{key}")


def removed_sentence_digest(digest: str) -> str:
    return pseudonym_of(f"removed sentence:{digest}")


def pattern_digest(pattern: str) -> str:
    return pseudonym_of(f"removed pattern:{pattern}")


class RemovedIds:
    """Those of all the dataset's removals that have not been lifted."""

    def __init__(self, dataset: Dataset) -> None:
        removals = dataset.removals.values_list("pk", "digests")
        self._removal_of = {digest: pk for pk, digests in removals for digest in digests}
        self._is_id = functools.lru_cache(100_000)(self.removal_of_id)

    def __bool__(self) -> bool:
        return bool(self._removal_of)

    def removal_of_id(self, text: str) -> int | None:
        """`text` is a patient's id, an exam's id or a study UID."""
        patient = patient_digest(pseudonym_of(patient_key(text, "")))
        return self._removal_of.get(patient) or self._removal_of.get(exam_digest(text))

    def has_sentence(self, normalised: str) -> bool:
        return removed_sentence_digest(sentence_digest(normalised)) in self._removal_of

    def has_pattern(self, pattern: str) -> bool:
        return pattern_digest(pattern) in self._removal_of

    def removal_of(self, record: ExamRecord) -> int | None:
        if not self:
            return None
        digests = _exam_digests(record)
        if record.patient_id:
            digests.append(patient_digest(pseudonym_of(patient_key(record.patient_id, ""))))
        return next((self._removal_of[each] for each in digests if each in self._removal_of), None)

    def remember(self, removal_id: int, record: ExamRecord) -> None:
        """A further exam of theirs, whose images may come by its id alone."""
        new = [digest for digest in _exam_digests(record) if digest not in self._removal_of]
        removal = Removal.objects.filter(pk=removal_id, lifted_at=None)
        if new and (digests := removal.values_list("digests", flat=True).first()):
            removal.update(digests=[*digests, *new])
            self._removal_of.update(dict.fromkeys(new, removal_id))
            self._is_id.cache_clear()

    def named_in(self, name: str) -> bool:
        """Whether an id stands in the name of a file, an item or an exam."""
        return bool(self) and any(map(self._is_id, _possible_ids(POSITION.sub("", name))))

    def quoted_in(self, text: str) -> bool:
        """Whether an id stands in a message."""
        long_enough = (each for each in _possible_ids(text) if len(each) >= SHORTEST_ID_IN_TEXT)
        return bool(self) and any(map(self._is_id, long_enough))

    def without_ids(self, rejected: Rejected) -> Rejected:
        if self.quoted_in(rejected.cause):
            return Rejected(NO_NAME, REMOVED)
        if self.named_in(rejected.item):
            return Rejected(NO_NAME, rejected.cause)
        return rejected


@transaction.atomic
def lift_removal(removal: Removal, by: User) -> None:
    """Later imports take the patient in again. Nothing comes back by itself."""
    in_force = Removal.objects.filter(pk=removal.pk, lifted_at=None)
    if in_force.update(digests=[], lifted_at=timezone.now()):
        audit(by, removal.dataset, "removal lifted", job=removal.job_id)


def _exam_digests(record: ExamRecord) -> list[str]:
    return [exam_digest(key) for key in (record.exam_id, record.study_uid) if key]


def _possible_ids(text: str) -> Iterator[str]:
    """Each stretch of whole words and numbers, since an id may hold dots, dashes or spaces."""
    yield text
    words = list(WORD.finditer(text))
    for number, first in enumerate(words):
        for last in words[number : number + MOST_WORDS_IN_ID]:
            stretch = text[first.start() : last.end()]
            if stretch.count(" ") > 1:
                break
            if len(stretch) >= SHORTEST_ID_IN_TEXT or _stands_apart(
                text, first.start(), last.end()
            ):
                yield stretch


def _stands_apart(text: str, start: int, end: int) -> bool:
    return not text[start - 1 : start].isalnum() and not text[end : end + 1].isalnum()
