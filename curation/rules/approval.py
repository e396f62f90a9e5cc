"""Writing, approving and revoking rules. `seen` is the state in which a page showed the rule."""

from django.db import transaction
from django.utils import timezone

from accounts.audit import audit
from accounts.models import Dataset, User
from common.refusal import Refusal
from common.stale_forms import StaleForm
from curation.language.decisions import Decision
from curation.language.patterns import check_pattern
from curation.models import Rule
from curation.ontology.findings import Ontology
from curation.refresh_requests import request_refresh
from curation.sentence_states import lock_tagging


@transaction.atomic
def write_rule(
    dataset: Dataset,
    by: User,
    name: str,
    pattern: str,
    decision: Decision,
    replaces: Rule | None = None,
    seen: str = "",
) -> Rule:
    """A new proposal. An approved rule that it replaces stays in force until this is approved."""
    pattern = pattern.replace("\r\n", "\n").strip()
    name = name or pattern[:60]
    check_pattern(pattern)
    Ontology(dataset).check(decision)
    lock_tagging(dataset)
    edited = Rule.objects.get(pk=replaces.pk) if replaces else None
    if edited and edited.state != Rule.State.APPROVED:
        replaces = _rule_in_force_behind(edited)
    waiting = dataset.rules.filter(
        state=Rule.State.PROPOSED, origin="", name=name, pattern=pattern, replaces=replaces
    )
    for rule in waiting:
        if rule.decision == decision:
            return rule
    if edited:
        _require_state(edited, seen)
        if edited.state == Rule.State.PROPOSED:
            set_state(edited, Rule.State.REVOKED, by)
    rule = dataset.rules.create(
        name=name,
        pattern=pattern,
        kind=decision.kind,
        findings=decision.findings,
        replaces=replaces,
    )
    audit(by, dataset, "rule written", rule=rule.pk)
    request_refresh(dataset, by)
    return rule


def _rule_in_force_behind(edited: Rule) -> Rule | None:
    """An edit of a proposal takes over whatever that proposal was to replace."""
    if edited.replaces and edited.replaces.state == Rule.State.APPROVED:
        return edited.replaces
    return None


@transaction.atomic
def approve_rule(rule: Rule, by: User) -> None:
    lock_tagging(rule.dataset)
    rule = Rule.objects.get(pk=rule.pk)
    if rule.state != Rule.State.PROPOSED:
        raise Refusal(f"This rule is already {rule.state}.")
    if not rule.impact:
        raise Refusal("This rule's matches are still being found. Read its sample first.")
    if rule.replaces:
        if rival := _successor_in_force(rule.replaces):
            raise Refusal(
                f"Rule {rival.pk} has meanwhile replaced the rule that this one edits. "
                f"Reject this one, or revoke rule {rival.pk} first."
            )
        if rule.replaces.state == Rule.State.APPROVED:
            set_state(rule.replaces, Rule.State.REVOKED, by)
    set_state(rule, Rule.State.APPROVED, by)
    request_refresh(rule.dataset, by)


def _successor_in_force(rule: Rule) -> Rule | None:
    for successor in Rule.objects.filter(replaces=rule, pk__gt=rule.pk):
        if successor.state == Rule.State.APPROVED:
            return successor
        if later := _successor_in_force(successor):
            return later
    return None


@transaction.atomic
def revoke_rule(rule: Rule, by: User, seen: str = "") -> None:
    """Reject a proposal, or end an approved rule. Doing so again changes nothing."""
    lock_tagging(rule.dataset)
    rule = Rule.objects.get(pk=rule.pk)
    if rule.state == Rule.State.REVOKED:
        if successor := _successor_in_force(rule):
            raise Refusal(f"Rule {successor.pk} has replaced this rule, and is still in force.")
        return
    _require_state(rule, seen)
    set_state(rule, Rule.State.REVOKED, by)
    request_refresh(rule.dataset, by)


def _require_state(rule: Rule, seen: str) -> None:
    if seen and seen != rule.state:
        raise StaleForm(
            f"This rule has been {rule.state} since you opened the page, so nothing was changed. "
            "Do it again if you still want to."
        )


def set_state(rule: Rule, state: str, by: User | None) -> None:
    rule.state = state
    rule.decided_by = by
    rule.decided_at = timezone.now()
    rule.save(update_fields=["state", "decided_by", "decided_at"])
    audit(by, rule.dataset, f"rule {state}", rule=rule.pk)
