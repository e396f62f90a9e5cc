"""Writing, approving, revoking and checking rules."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.audit import audit
from accounts.models import Dataset, User
from common.proportions import Proportion
from common.refusal import Refusal
from corpus.embargoes import sentence_is_visible
from curation.language.decisions import Decision, Kind
from curation.language.patterns import check_pattern
from curation.models import Rule, RuleMatch
from curation.ontology.findings import Ontology
from curation.refresh_requests import request_refresh
from curation.tag_history import decisions_kept

SAMPLE_SIZE = 10


@transaction.atomic
def write_rule(
    dataset: Dataset,
    by: User,
    name: str,
    pattern: str,
    decision: Decision,
    replaces: Rule | None = None,
) -> Rule:
    """A new proposal. An approved rule that it replaces stays in force until this is approved."""
    pattern = pattern.replace("\r\n", "\n").strip()
    check_pattern(pattern)
    Ontology(dataset).check(decision)
    if replaces and replaces.state == Rule.State.PROPOSED:
        _set_state(replaces, Rule.State.REVOKED, by)
        replaces = replaces.replaces
    rule = dataset.rules.create(
        name=name or pattern[:60], pattern=pattern, replaces=replaces, **decision._asdict()
    )
    audit(by, dataset, "rule written", rule=rule.pk)
    request_refresh(dataset, by)
    return rule


@transaction.atomic
def approve_rule(rule: Rule, by: User) -> None:
    rule = Rule.objects.select_for_update(no_key=True).get(pk=rule.pk)
    if rule.state != Rule.State.PROPOSED:
        raise Refusal(f"This rule is already {rule.state}.")
    if not rule.impact:
        raise Refusal("This rule's matches are still being found. Read its sample first.")
    _set_state(rule, Rule.State.APPROVED, by)
    if rule.replaces and rule.replaces.state == Rule.State.APPROVED:
        _set_state(rule.replaces, Rule.State.REVOKED, by)
    request_refresh(rule.dataset, by)


@transaction.atomic
def revoke_rule(rule: Rule, by: User) -> None:
    _set_state(rule, Rule.State.REVOKED, by)
    request_refresh(rule.dataset, by)


def _set_state(rule: Rule, state: Rule.State, by: User) -> None:
    rule.state, rule.decided_by, rule.decided_at = state, by, timezone.now()
    rule.save(update_fields=["state", "decided_by", "decided_at"])
    audit(by, rule.dataset, f"rule {state}", rule=rule.pk)


def worth_reviewing(dataset: Dataset) -> list[Rule]:
    """Proposals that would spare more reading than their sample takes, the best first."""
    proposed = dataset.rules.filter(state=Rule.State.PROPOSED)
    worthwhile = (r for r in proposed if not r.origin or r.impact.get("sentences", 0) > SAMPLE_SIZE)
    return sorted(worthwhile, key=lambda rule: -rule.impact.get("sentences", 0))


def sample_of(rule: Rule, user: User) -> QuerySet[RuleMatch]:
    """Ordered by a hash of the text: random, and the same on every visit."""
    matches = rule.matches.filter(
        sentence_is_visible(user, rule.dataset), sentence__dataset=rule.dataset
    )
    return matches.select_related("sentence").order_by("sentence__digest")[:SAMPLE_SIZE]


def measured_precision(dataset: Dataset, ontology: Ontology) -> dict[int, Proportion]:
    """By rule: the share of spot checks in which the person said what the rule says."""
    outcomes: dict[int, list[bool]] = {}
    checks: Any = decisions_kept(dataset).exclude(checks_rule=None).select_related("checks_rule")
    for tag in checks:
        said, ruled = ontology.resolve(tag.decision), ontology.resolve(tag.checks_rule.decision)
        if ruled.findings:
            right = ruled.findings.keys() <= said.findings.keys()
        else:
            right = not said.findings and (said.kind == Kind.AMBIGUOUS) == (
                ruled.kind == Kind.AMBIGUOUS
            )
        outcomes.setdefault(tag.checks_rule_id, []).append(right)
    return {rule: Proportion(sum(each), len(each)) for rule, each in outcomes.items()}
