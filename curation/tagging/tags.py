"""Saving, undoing and skipping. The client's key makes each safe to send twice."""

import uuid
from collections.abc import Collection

from django.db import transaction

from accounts.models import Dataset, User
from common.refusal import Refusal
from corpus.embargoes import sentence_is_visible
from curation.language.decisions import Decision
from curation.models import Rule, SentenceState, Skip, Tag
from curation.ontology.findings import Ontology
from curation.tagging.verdict_copies import copy_verdicts
from curation.tagging.verdicts import same_labels

LONGEST_DECISION_SECONDS = 120  # a longer one was a break


@transaction.atomic
def save_tags(
    dataset: Dataset,
    user: User,
    sentences: Collection[int],
    decision: Decision,
    key: uuid.UUID,
    *,
    seconds: float | None = None,
    adjudicates: bool = False,
    checks_rule: Rule | None = None,
) -> None:
    """One decision on a sentence or a family.

    `adjudicates` is for someone who has seen the others' tags: theirs then settles the sentence.
    """
    ontology = Ontology(dataset)
    ontology.check(decision)
    states = _locked(dataset, user, sentences)
    if Tag.objects.filter(key=key, sentence__in=sentences).exists():
        return
    contested = set()
    if adjudicates:
        others = Tag.objects.filter(sentence__in=sentences).exclude(user=user)
        contested = set(others.values_list("sentence", flat=True))
    tags = []
    for state in states:
        suggestion = state.suggestion and ontology.resolve(state.suggestion)
        tag = Tag(
            dataset=dataset,
            sentence_id=state.pk,
            user=user,
            key=key,
            kind=decision.kind,
            findings=decision.findings,
            is_adjudication=state.pk in contested,
            accepted_suggestion=same_labels(suggestion, decision) if suggestion else None,
            checks_rule=checks_rule,
            seconds=seconds and min(seconds, LONGEST_DECISION_SECONDS) / len(states),
        )
        tags.append(tag)
    Tag.objects.bulk_create(tags)
    SentenceState.objects.filter(pk__in=sentences).update(leased_to=None, leased_until=None)
    copy_verdicts(dataset, ontology, states)


@transaction.atomic
def undo_tags(dataset: Dataset, user: User, undoes: uuid.UUID, key: uuid.UUID) -> None:
    """Add rows that bring back what the user had said before, or withdraw the tag."""
    undone = list(dataset.tags.filter(user=user, key=undoes))
    sentences = [tag.sentence_id for tag in undone]
    states = _locked(dataset, user, sentences)
    if Tag.objects.filter(undoes=undoes, sentence__in=sentences).exists():
        return
    for tag in undone:
        own = Tag.objects.filter(
            sentence=tag.sentence_id, user=user, is_adjudication=tag.is_adjudication
        )
        before = own.filter(pk__lt=tag.pk).last() or Tag()
        Tag.objects.create(
            dataset=dataset,
            sentence_id=tag.sentence_id,
            user=user,
            key=key,
            undoes=undoes,
            kind=before.kind,
            findings=before.findings,
            is_adjudication=tag.is_adjudication,
        )
    copy_verdicts(dataset, Ontology(dataset), states)


@transaction.atomic
def skip(dataset: Dataset, user: User, sentences: Collection[int]) -> None:
    """Hand the sentences back for others. The user finds them again under "skipped"."""
    skips = [Skip(sentence_id=state.pk, user=user) for state in _locked(dataset, user, sentences)]
    Skip.objects.bulk_create(skips, ignore_conflicts=True)
    SentenceState.objects.filter(pk__in=sentences, leased_to=user).update(
        leased_to=None, leased_until=None
    )


def _locked(dataset: Dataset, user: User, sentences: Collection[int]) -> list[SentenceState]:
    visible = dataset.sentence_states.filter(sentence_is_visible(user, dataset), pk__in=sentences)
    states = list(visible.order_by("pk").select_for_update(of=["self"]))
    if len(states) != len(set(sentences)):
        raise Refusal("This sentence is not open to you for tagging.")
    return states
