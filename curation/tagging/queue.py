"""Which sentences a tagger gets next. A lease keeps each from the others meanwhile."""

from collections import Counter
from datetime import timedelta
from typing import Literal

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from pydantic import BaseModel, Field

from accounts.models import Dataset, User
from common.bulk import Among
from common.limit_per_group import limit_per_group
from corpus.embargoes import sentence_is_visible
from curation.models import SentenceState, Skip, Source, Tag
from curation.ontology.findings import Ontology

LEASE = timedelta(minutes=15)
FAMILY_SIZE = 6
ORDERS = {
    "coverage": "Completes the most reports",
    "frequency": "Most frequent first (TextRay's method)",
    "unsure": "Least sure first",
    "skipped": "The ones I skipped",
    "disputes": "Disagreements to settle",
}
SORTING = {"frequency": ("-reports", "pk"), "unsure": ("sureness",), "disputes": ("-reports", "pk")}


class Selection(BaseModel):
    order: Literal["coverage", "frequency", "unsure", "skipped", "disputes"] = "coverage"
    finding: str = Field(default="", max_length=100)
    search: str = Field(default="", max_length=200, pattern=r"^[^\x00]*$")
    rule: int | None = Field(default=None, ge=1, lt=2**62)  # spot-check this rule
    sentence: int | None = Field(default=None, ge=1, lt=2**62)  # retag this sentence

    @property
    def shows_tags(self) -> bool:
        """Otherwise a second tagger is blind to the first."""
        return self.order == "disputes" or self.sentence is not None

    @property
    def has_families(self) -> bool:
        return self.order in ("coverage", "unsure") and not (self.rule or self.sentence)


@transaction.atomic
def lease_next(
    dataset: Dataset, user: User, selection: Selection, held: list[int], count: int
) -> list[list[SentenceState]]:
    """Up to `count` families, beside the sentences that the tagger's page still holds."""
    now = timezone.now()
    visible = dataset.sentence_states.filter(sentence_is_visible(user, dataset)).exclude(
        Among("pk", held)
    )
    if selection.sentence:
        return [[state] for state in visible.filter(pk=selection.sentence)]
    free = Q(leased_until=None) | Q(leased_until__lt=now) | Q(leased_to=user)
    # Not "reports > 0": SQLite would take the frequency index for it, and sort every row.
    wanted = _selected(visible.filter(free).exclude(reports=0), dataset, user, selection)
    wanted = wanted.select_for_update(skip_locked=True, of=["self"])
    families = _families(wanted, count, FAMILY_SIZE if selection.has_families else 1)
    taken = [member.pk for family in families for member in family]
    # Waiting for a held row here could deadlock with whoever has it. The next call renews it.
    kept = SentenceState.objects.filter(free, Among("pk", [*taken, *held]), dataset=dataset)
    unlocked = kept.select_for_update(skip_locked=True).values("pk")
    SentenceState.objects.filter(pk__in=unlocked).update(leased_to=user, leased_until=now + LEASE)
    return families


def _families(wanted: QuerySet[SentenceState], count: int, size: int) -> list[list[SentenceState]]:
    leads = dict(wanted.values_list("pk", "family")[:count])
    relatives = []
    if leads and size > 1:
        shared = Counter(leads.values())
        ranked = wanted.order_by("rank").values_list("pk")
        rows = limit_per_group(ranked, "family", shared, size * max(shared.values()))
        relatives = [pk for (pk,) in rows]
    loaded = SentenceState.objects.filter(Among("pk", [*leads, *relatives])).select_related(
        "sentence"
    )
    left = {each.pk: each for each in sorted(loaded, key=lambda each: (each.rank, each.pk))}
    families = []
    for pk in leads:
        if lead := left.pop(pk, None):
            kinship = lead.family, lead.suggestion
            alike = [each for each in left.values() if (each.family, each.suggestion) == kinship]
            families.append([lead, *(left.pop(each.pk) for each in alike[: size - 1])])
    return families


def _selected(
    states: QuerySet[SentenceState], dataset: Dataset, user: User, selection: Selection
) -> QuerySet[SentenceState]:
    skipped = Exists(Skip.objects.filter(sentence=OuterRef("pk"), user=user))
    states = states.filter(skipped if selection.order == "skipped" else ~skipped)
    if selection.finding:
        keys = Ontology(dataset).keys_behind(selection.finding)
        states = states.filter(suggested_findings__has_any_keys=keys)
    for word in selection.search.split():
        states = states.filter(sentence__text__icontains=word)
    if selection.rule:
        decided = states.filter(source=Source.RULE, sentence__rule_matches__rule=selection.rule)
        # A hash is as good as a random order. Backwards, because the approval sample went forwards.
        return decided.order_by("-sentence__digest")
    if selection.order == "disputes":
        states = states.filter(source=Source.DISPUTE)
    else:
        tagged = Exists(Tag.objects.filter(sentence=OuterRef("pk"), user=user))
        states = states.filter(Q(source="") | ~tagged, wants_tag=True)
    return states.order_by(*SORTING.get(selection.order, ("rank",)))
