"""Which sentences a tagger gets next. A lease keeps each from the others meanwhile."""

from collections import Counter
from datetime import timedelta
from typing import Literal

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from pydantic import BaseModel, Field

from common.bulk import Among
from common.limit_per_group import limit_per_group
from curation.models import SentenceState, Skip, Source, Tag
from curation.ontology.findings import Ontology
from curation.visibility import ShownSentence, Visible

LEASE = timedelta(minutes=15)
FAMILY_SIZE = 6
ORDERS = {
    "coverage": "Completes the most reports",
    "frequency": "Most frequent first",
    "unsure": "Least sure first",
    "skipped": "The ones I skipped",
    "disputes": "Disagreements to settle",
}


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
    visible: Visible, selection: Selection, held: list[int], count: int
) -> list[list[ShownSentence]]:
    """Up to `count` families, beside the sentences that the tagger's page still holds."""
    states = visible.sentences().exclude(Among("pk", held))
    if selection.sentence:
        return [[sentence] for sentence in visible.show(states.filter(pk=selection.sentence))]
    wanted = _selected(visible, selection, states).select_for_update(skip_locked=True, of=["self"])
    families = _families(visible, wanted, count, FAMILY_SIZE if selection.has_families else 1)
    taken = [member.pk for family in families for member in family]
    # Waiting for a held row here could deadlock with whoever has it. The next call renews it.
    kept = visible.dataset.sentence_states.filter(_is_free(visible), Among("pk", [*taken, *held]))
    unlocked = kept.select_for_update(skip_locked=True).values("pk")
    SentenceState.objects.filter(pk__in=unlocked).update(
        leased_to=visible.user, leased_until=timezone.now() + LEASE
    )
    return families


def count_waiting(visible: Visible, selection: Selection) -> int:
    """How many sentences this queue would serve the user now."""
    return _selected(visible, selection, visible.sentences()).count()


def _is_free(visible: Visible) -> Q:
    return Q(leased_until=None) | Q(leased_until__lt=timezone.now()) | Q(leased_to=visible.user)


def _families(
    visible: Visible, wanted: QuerySet[SentenceState], count: int, size: int
) -> list[list[ShownSentence]]:
    leads = dict(wanted.values_list("pk", "family")[:count])
    relatives = []
    if leads and size > 1:
        shared = Counter(leads.values())
        ranked = _best_first(visible, wanted).values_list("pk")
        rows = limit_per_group(ranked, "family", shared, size * max(shared.values()))
        relatives = [pk for (pk,) in rows]
    loaded = SentenceState.objects.filter(Among("pk", [*leads, *relatives]))
    states = {state.pk: state for state in loaded}
    left = {each.pk: each for each in visible.show(states[pk] for pk in [*relatives, *leads])}
    families = []
    for pk in leads:
        if lead := left.pop(pk, None):
            alike = [
                each.pk
                for each in left.values()
                if states[each.pk].family == leads[pk] and each.suggestion == lead.suggestion
            ]
            families.append([lead, *(left.pop(member) for member in alike[: size - 1])])
    return families


def _selected(
    visible: Visible, selection: Selection, states: QuerySet[SentenceState]
) -> QuerySet[SentenceState]:
    # Not "reports > 0": SQLite would take the frequency index for it, and sort every row.
    states = states.filter(_is_free(visible)).exclude(reports=0)
    states = states.filter(visible.has_words(selection.search.split()))
    if selection.finding:
        keys = Ontology(visible.dataset).keys_behind(selection.finding)
        states = states.filter(visible.is_suggested(keys))
    if selection.order == "disputes" and not selection.rule:
        # Skipped ones too, since no other queue settles a disagreement.
        return visible.commonest_first(states.filter(source=Source.DISPUTE))

    skipped = Exists(Skip.objects.filter(sentence=OuterRef("pk"), user=visible.user))
    states = states.filter(skipped if selection.order == "skipped" else ~skipped)
    if selection.rule:
        decided = states.filter(source=Source.RULE, sentence__rule_matches__rule=selection.rule)
        return decided.order_by("-sentence__digest")  # A hash is as good as a random order.

    tagged = Exists(Tag.objects.filter(sentence=OuterRef("pk"), user=visible.user))
    states = states.filter(Q(source="") | ~tagged, wants_tag=True)
    if selection.order == "frequency":
        return visible.commonest_first(states)
    if selection.order == "unsure":
        return visible.least_sure_first(states)
    return _best_first(visible, states)


def _best_first(visible: Visible, states: QuerySet[SentenceState]) -> QuerySet[SentenceState]:
    if visible.is_blinded:
        return visible.commonest_first(states)  # The rank counts the reports of every split.
    return states.order_by("rank")
