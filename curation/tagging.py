"""Saving, undoing and skipping. The client's key makes each safe to send twice."""

import uuid
from collections.abc import Collection

from django.db import transaction
from django.db.models import QuerySet

from accounts.models import Dataset, User
from common.refusal import Refusal
from corpus.embargoes import sentence_is_visible
from curation.language.decisions import Decision
from curation.models import Rule, Skip, Standing, Tag
from curation.ontology import Ontology
from curation.standings import copy_verdicts
from curation.verdicts import same_labels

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
    standings = _locked(dataset, user, sentences)
    if Tag.objects.filter(key=key, sentence__in=sentences).exists():
        return
    contested = set()
    if adjudicates:
        others = Tag.objects.filter(sentence__in=sentences).exclude(user=user)
        contested = set(others.values_list("sentence", flat=True))
    tags = []
    for standing in standings:
        suggestion = standing.suggestion and ontology.resolve(standing.suggestion)
        tag = Tag(
            dataset=dataset,
            sentence_id=standing.pk,
            user=user,
            key=key,
            kind=decision.kind,
            findings=decision.findings,
            is_adjudication=standing.pk in contested,
            accepted_suggestion=same_labels(suggestion, decision) if suggestion else None,
            checks_rule=checks_rule,
            seconds=seconds and min(seconds, LONGEST_DECISION_SECONDS) / len(standings),
        )
        tags.append(tag)
    Tag.objects.bulk_create(tags)
    Standing.objects.filter(pk__in=sentences).update(leased_to=None, leased_until=None)
    copy_verdicts(dataset, ontology, standings)


@transaction.atomic
def undo_tags(dataset: Dataset, user: User, undoes: uuid.UUID, key: uuid.UUID) -> None:
    """Add rows that bring back what the user had said before, or withdraw the tag."""
    undone = list(dataset.tags.filter(user=user, key=undoes))
    sentences = [tag.sentence_id for tag in undone]
    standings = _locked(dataset, user, sentences)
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
    copy_verdicts(dataset, Ontology(dataset), standings)


def decisions_kept(dataset: Dataset) -> QuerySet[Tag]:
    """Tags without the undone ones and the rows that undid them, for statistics."""
    undone = dataset.tags.exclude(undoes=None).values("undoes")
    return dataset.tags.filter(undoes=None).exclude(key__in=undone)


@transaction.atomic
def skip(dataset: Dataset, user: User, sentences: Collection[int]) -> None:
    """Hand the sentences back for others. The user finds them again under "skipped"."""
    skips = [
        Skip(sentence_id=standing.pk, user=user) for standing in _locked(dataset, user, sentences)
    ]
    Skip.objects.bulk_create(skips, ignore_conflicts=True)
    Standing.objects.filter(pk__in=sentences, leased_to=user).update(
        leased_to=None, leased_until=None
    )


def _locked(dataset: Dataset, user: User, sentences: Collection[int]) -> list[Standing]:
    visible = dataset.standings.filter(sentence_is_visible(user, dataset), pk__in=sentences)
    standings = list(visible.order_by("pk").select_for_update(of=["self"]))
    if len(standings) != len(set(sentences)):
        raise Refusal("This sentence is not open to you for tagging.")
    return standings
