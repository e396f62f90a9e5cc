"""Forgetting the sentences that only a removed patient's reports had."""

from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q

from accounts.models import Dataset
from common.bulk import Among
from curation.models import Rule, RuleMatch

ERASED_NAME = "Erased with a patient"
ERASED_PATTERN = "/^erased with a patient$/"


def erase_sentences(dataset: Dataset, sentence_ids: Collection[int]) -> list[str]:
    """Call it in the removal's transaction, before the sentences themselves are deleted.

    A rule that matches only these sentences may quote them. Its row stays for what refers to it.
    Returns the patterns that were erased.
    """
    dataset.tags.filter(Among("sentence", sentence_ids)).delete()
    matches = RuleMatch.objects.filter(rule=OuterRef("pk"))
    quoting = dataset.rules.filter(
        Q(origin="") | Q(origin__startswith=Rule.LEARNED),
        Exists(matches.filter(Among("sentence", sentence_ids))),
        ~Exists(matches.exclude(Among("sentence", sentence_ids))),
    )
    patterns = list(quoting.values_list("pattern", flat=True))
    quoting.update(name=ERASED_NAME, pattern=ERASED_PATTERN, origin="", state=Rule.State.REVOKED)
    return patterns
