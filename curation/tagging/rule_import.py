"""Adding a tag file's rules to a dataset, without overruling what was decided there."""

import uuid
from collections import defaultdict

from pydantic import BaseModel

from accounts.models import Dataset, User
from corpus.removed import RemovedIds
from curation.erasing import ERASED_NAME, ERASED_PATTERN
from curation.language.patterns import check_pattern
from curation.models import Rule
from curation.rules.approval import set_state
from curation.tagging.tag_format import RuleLine


class RuleDifference(BaseModel):
    """It holds no name or pattern, since a job's result outlives a patient's removal."""

    rule: int
    here: Rule.State
    in_file: Rule.State


def add_rules(
    dataset: Dataset, lines: list[RuleLine], people: list[User]
) -> tuple[list[Rule], list[RuleDifference]]:
    """The dataset's rule for each line, and the file's decisions that were not taken over."""
    own: dict[tuple[object, ...], list[Rule]] = defaultdict(list)
    for rule in dataset.rules.all():
        own[_meaning(rule)].append(rule)
    rules: list[Rule] = []
    differences = []
    removed = RemovedIds(dataset)
    for line in lines:
        check_pattern(line.pattern)
        if removed.has_pattern(line.pattern):
            # It keeps its place in the list, by which tags and other rules name it.
            line.name, line.pattern = ERASED_NAME, ERASED_PATTERN
            line.origin = ""
            line.state = Rule.State.REVOKED
        same = own[_meaning(line)]
        rule = same.pop(0) if same else _new_rule(dataset, line, rules)
        if rule.pk is None or line.decided_at:
            # An edit would act beside the rule that it replaces, while that one stays in force.
            has_rival = rule.replaces and rule.replaces.state == Rule.State.APPROVED
            must_wait = has_rival and line.state == Rule.State.APPROVED
            if rule.decided_at is None and not must_wait:
                _take_decision(rule, line, people)
            rule.save()
            if rule.state != line.state:
                differences.append(
                    RuleDifference(rule=rule.pk, here=Rule.State(rule.state), in_file=line.state)
                )
        rules.append(rule)
    return rules, differences


def take_rule_differences(
    dataset: Dataset, differences: list[RuleDifference], by: User | None
) -> None:
    for difference in differences:
        rule = dataset.rules.get(pk=difference.rule)
        # A revoked rule was not matched with the sentences that came meanwhile.
        dataset.rules.filter(pk=rule.pk, state=Rule.State.REVOKED).update(matched_with="")
        set_state(rule, difference.in_file, by)


def _meaning(rule: Rule | RuleLine) -> tuple[object, ...]:
    return rule.pattern, rule.kind, tuple(sorted(rule.findings.items()))


def _new_rule(dataset: Dataset, line: RuleLine, earlier: list[Rule]) -> Rule:
    if line.origin:
        dataset.rules.filter(origin=line.origin).update(origin=f"earlier {uuid.uuid4()}")
    rule = Rule(
        dataset=dataset,
        name=line.name,
        pattern=line.pattern,
        kind=line.kind,
        findings=line.findings,
        origin=line.origin,
    )
    if line.replaces is not None and line.replaces < len(earlier):
        rule.replaces = earlier[line.replaces]
    return rule


def _take_decision(rule: Rule, line: RuleLine, people: list[User]) -> None:
    if rule.state == Rule.State.REVOKED:
        rule.matched_with = ""
    rule.state = line.state
    rule.decided_at = line.decided_at
    rule.decided_by = None if line.decided_by is None else people[line.decided_by]
