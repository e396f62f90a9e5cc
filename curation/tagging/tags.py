"""Saving, undoing and skipping. The client's key makes each safe to send twice."""

import uuid
from collections.abc import Collection

from django.db import transaction
from django.db.models import Q

from accounts.models import Dataset, User
from common.refusal import Refusal
from curation.language.decisions import Decision
from curation.models import Rule, SentenceState, Skip, Source, Tag
from curation.ontology.findings import Ontology
from curation.rules.deciding import same_labels
from curation.tag_history import without_undone
from curation.tagging.attributes import Attributes, check_attributes, tagged_attributes
from curation.tagging.verdict_copies import copy_verdicts
from curation.visibility import Visible

LONGEST_DECISION_SECONDS = 120  # a longer one was a break
KEY_REUSED = "This key was already used for another decision, so this one was not saved."


@transaction.atomic
def save_tags(
    dataset: Dataset,
    user: User,
    sentences: Collection[int],
    decision: Decision,
    key: uuid.UUID,
    *,
    attributes: dict[int, Attributes] | None = None,
    seconds: float | None = None,
    adjudicates: bool = False,
    last_tag_seen: int | None = None,
    as_dispute: bool = False,
    checks_rule: Rule | None = None,
) -> None:
    """One decision on a sentence or a family.

    `attributes` holds, by sentence, only the sides, sizes and changes that the user corrected.
    `adjudicates` is for someone who has seen the others' tags: theirs then settles the sentence.
    That is refused if a colleague has tagged since `last_tag_seen`, or has settled what the user
    took `as_dispute`.
    """
    ontology = Ontology(dataset)
    ontology.check(decision)
    attributes = attributes or {}
    for sentence, given in attributes.items():
        if sentence not in sentences:
            raise Refusal("A side, size or change was given for a sentence that is not tagged.")
        check_attributes(given, decision)
    visible = Visible(user, dataset)
    states = _locked(visible, sentences)
    if earlier := list(dataset.tags.filter(key=key)):
        _require_same_tag(earlier, user, sentences, decision, attributes)
        return
    contested = set()
    corrected_before: dict[int, Attributes] = {}
    if adjudicates:
        others = Tag.objects.filter(sentence__in=sentences).exclude(user=user)
        is_overtaken = last_tag_seen is not None and others.filter(pk__gt=last_tag_seen).exists()
        is_settled = any(state.source == Source.ADJUDICATION for state in states)
        if is_overtaken or (as_dispute and is_settled):
            raise Refusal(
                "A colleague has decided this sentence since it was shown to you. "
                "Look it up under Sentences, and retag it there if you disagree."
            )
        contested = set(others.values_list("sentence", flat=True))
        # The user was shown these, and has left them as they were.
        corrected_before = tagged_attributes(dataset, ontology, Q(sentence__in=sentences))
    if seconds is not None:
        seconds = min(seconds, LONGEST_DECISION_SECONDS) / len(states)
    tags = []
    for state in states:
        accepted = None
        if suggestion := visible.suggestion(state):
            accepted = same_labels(ontology.resolve(suggestion), decision)
        tag = Tag(
            dataset=dataset,
            sentence_id=state.pk,
            user=user,
            key=key,
            kind=decision.kind,
            findings=decision.findings,
            attributes=_updated(
                corrected_before.get(state.pk, {}), attributes.get(state.pk, {}), decision
            ),
            is_adjudication=state.pk in contested,
            accepted_suggestion=accepted,
            checks_rule=checks_rule,
            seconds=seconds,
        )
        tags.append(tag)
    Tag.objects.bulk_create(tags)
    SentenceState.objects.filter(pk__in=sentences).update(leased_to=None, leased_until=None)
    copy_verdicts(dataset, ontology, states)


def _updated(before: Attributes, given: Attributes, decision: Decision) -> Attributes:
    updated = {key: before.get(key, {}) | given.get(key, {}) for key in decision.findings}
    return {key: values for key, values in updated.items() if values}


def _require_same_tag(
    earlier: list[Tag],
    user: User,
    sentences: Collection[int],
    decision: Decision,
    attributes: dict[int, Attributes],
) -> None:
    if {tag.sentence_id for tag in earlier} != set(sentences):
        raise Refusal(KEY_REUSED)
    for tag in earlier:
        if tag.user_id != user.pk or tag.decision != decision or tag.undoes:
            raise Refusal(KEY_REUSED)
        if (
            _updated(tag.attributes, attributes.get(tag.sentence_id, {}), decision)
            != tag.attributes
        ):
            raise Refusal(KEY_REUSED)


@transaction.atomic
def undo_tags(dataset: Dataset, user: User, undoes: uuid.UUID, key: uuid.UUID) -> None:
    """Add rows that bring back what the user had said before, or withdraw the tag."""
    undone = list(dataset.tags.filter(user=user, key=undoes))
    if not undone:
        raise Refusal("You have no tag with this key, so there is nothing to undo.")
    sentences = [tag.sentence_id for tag in undone]
    states = _locked(Visible(user, dataset), sentences)
    if dataset.tags.filter(key=key).exclude(undoes=undoes).exists():
        raise Refusal(KEY_REUSED)
    if Tag.objects.filter(undoes=undoes, sentence__in=sentences).exists():
        return
    for tag in undone:
        before = _said_before(tag)
        Tag.objects.create(
            dataset=dataset,
            sentence_id=tag.sentence_id,
            user=user,
            key=key,
            undoes=undoes,
            kind=before.kind,
            findings=before.findings,
            attributes=before.attributes,
            is_adjudication=tag.is_adjudication,
        )
    copy_verdicts(dataset, Ontology(dataset), states)


def _said_before(tag: Tag) -> Tag:
    """What the undo says again. Being the newest row, it must not overrule anything later."""
    rivals = Tag.objects.filter(sentence=tag.sentence_id, is_adjudication=tag.is_adjudication)
    if not tag.is_adjudication:
        rivals = rivals.filter(user=tag.user_id)
    standing = without_undone(rivals)
    if standing.filter(pk__gt=tag.pk).exists():
        raise Refusal("This sentence has been decided again since, so the tag was not undone.")
    before = standing.filter(pk__lt=tag.pk).last()
    if before is None or before.user_id != tag.user_id:
        return Tag()
    return before


@transaction.atomic
def skip(dataset: Dataset, user: User, sentences: Collection[int]) -> None:
    """Hand the sentences back for others. The user finds them again under "skipped"."""
    states = _locked(Visible(user, dataset), sentences)
    skips = [Skip(sentence_id=state.pk, user=user) for state in states]
    Skip.objects.bulk_create(skips, ignore_conflicts=True)
    SentenceState.objects.filter(pk__in=sentences, leased_to=user).update(
        leased_to=None, leased_until=None
    )


def _locked(visible: Visible, sentences: Collection[int]) -> list[SentenceState]:
    chosen = visible.sentences().filter(pk__in=sentences)
    states = list(chosen.order_by("pk").select_for_update(of=["self"]))
    if len(states) != len(set(sentences)):
        raise Refusal("This sentence is not open to you for tagging.")
    return states
