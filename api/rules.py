from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from accounts.models import Role
from api.operations import Call, Id, PageQuery, operation
from api.tagging import DecisionSerializer
from curation import rules
from curation.language.decisions import Decision
from curation.models import Rule


class RuleSerializer(serializers.ModelSerializer):
    decided_by = serializers.CharField(allow_null=True)

    class Meta:
        model = Rule
        fields: tuple[str, ...] = (
            *("id", "name", "pattern", "kind", "findings", "state", "impact"),
            *("replaces", "decided_by", "decided_at"),
        )


class SampledRuleSerializer(RuleSerializer):
    sample = serializers.SerializerMethodField(help_text="Read it before you approve.")

    class Meta(RuleSerializer.Meta):
        fields = (*RuleSerializer.Meta.fields, "sample")

    def get_sample(self, rule: Rule) -> list[str]:
        return [match.sentence.text for match in rules.sample_of(rule, self.context["call"].user)]


class RuleQuery(PageQuery):
    state = serializers.ChoiceField(Rule.State.values, required=False)


class NewRuleSerializer(DecisionSerializer):
    name = serializers.CharField(max_length=120, default="")
    pattern = serializers.CharField()
    replaces = Id(required=False)


@operation(Role.CURATOR, query=RuleQuery, returns=RuleSerializer, paged=True)
def list_rules(call: Call) -> Any:
    listed = call.dataset.rules.select_related("decided_by")
    return listed.filter(state=call.query["state"]) if "state" in call.query else listed


@operation(Role.CURATOR, body=NewRuleSerializer, returns=RuleSerializer, status=201)
def write_rule(call: Call) -> Rule:
    """A proposal. It can be approved once a refresh of the queue has filled its `impact`."""
    body = call.body
    old = _rule(call, body["replaces"]) if "replaces" in body else None
    decision = Decision(body["kind"], body["findings"])
    return rules.write_rule(call.dataset, call.user, body["name"], body["pattern"], decision, old)


@operation(Role.CURATOR, returns=SampledRuleSerializer)
def get_rule(call: Call, rule_id: int) -> Rule:
    return _rule(call, rule_id)


@operation(Role.CURATOR, returns=RuleSerializer)
def approve_rule(call: Call, rule_id: int) -> Rule:
    rules.approve_rule(_rule(call, rule_id), call.user)
    return _rule(call, rule_id)


@operation(Role.CURATOR, returns=RuleSerializer)
def revoke_rule(call: Call, rule_id: int) -> Rule:
    rules.revoke_rule(_rule(call, rule_id), call.user)
    return _rule(call, rule_id)


def _rule(call: Call, rule_id: int) -> Rule:
    return get_object_or_404(call.dataset.rules, pk=rule_id)
