"""How tagging is going: pace, trust in suggestions, and agreement between taggers."""

import itertools
import statistics
from collections import defaultdict
from typing import NamedTuple

from django.db.models import Count, Q, Sum

from accounts.models import User
from common.proportions import Proportion
from curation.ontology.findings import Ontology
from curation.rules.deciding import same_labels
from curation.tag_history import without_undone
from curation.tagging.verdicts import current_tags
from curation.visibility import Visible

RECENT_TAGS = 200


class TaggerRow(NamedTuple):
    user: User
    sentences: int
    seconds: float | None
    acceptance: Proportion


def seconds_per_sentence(visible: Visible) -> float | None:
    timed = visible.tags().exclude(seconds=None).order_by("-pk").values_list("seconds", flat=True)
    recent = [seconds for seconds in timed[:RECENT_TAGS] if seconds]
    return statistics.fmean(recent) if recent else None


def tagger_rows(visible: Visible) -> list[TaggerRow]:
    by_user = (
        without_undone(visible.tags())
        .order_by("user")
        .values("user")
        .annotate(
            sentences=Count("sentence", distinct=True),
            time=Sum("seconds"),
            offered=Count("accepted_suggestion"),
            accepted=Count("pk", filter=Q(accepted_suggestion=True)),
        )
    )
    users = User.objects.in_bulk([row["user"] for row in by_user])
    return [
        TaggerRow(
            user=users[row["user"]],
            sentences=row["sentences"],
            seconds=row["time"],
            acceptance=Proportion(row["accepted"], row["offered"]),
        )
        for row in by_user
    ]


def tagger_agreement(visible: Visible, ontology: Ontology) -> list[tuple[User, User, Proportion]]:
    """For each pair, the sentences both tagged blind on which they gave the same labels."""
    shared = visible.tags().values("sentence").annotate(people=Count("user", distinct=True))
    blind = Q(sentence__in=shared.filter(people__gt=1).values("sentence"), is_adjudication=False)
    outcomes = defaultdict(list)
    for _, tags in current_tags(visible.dataset, ontology, blind):
        for first, second in itertools.combinations(sorted(tags, key=lambda tag: tag.user), 2):
            outcomes[first.user, second.user].append(same_labels(first.decision, second.decision))
    users = User.objects.in_bulk({user for pair in outcomes for user in pair})
    return [
        (users[a], users[b], Proportion(sum(each), len(each))) for (a, b), each in outcomes.items()
    ]
