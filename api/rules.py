from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from api.operations import Call, Id, PageQuery, operations_under, route
from api.tagging import DecisionSerializer, visible_in
from curation.language.decisions import Decision
from curation.models import Rule
from curation.permissions import DECIDE_RULES
from curation.rules import approval, evidence
from curation.visibility import Visible

operation = operations_under("rules")


class RuleSerializer(serializers.ModelSerializer):
    decided_by = serializers.CharField(allow_null=True)
    impact = serializers.SerializerMethodField(
        help_text="Its matches, and the sentences and exams that it decides. Empty at first."
    )

    class Meta:
        model = Rule
        fields: tuple[str, ...] = (
            "id",
            "name",
            "pattern",
            "kind",
            "findings",
            "state",
            "impact",
            "replaces",
            "decided_by",
            "decided_at",
        )

    def get_impact(self, rule: Rule) -> dict[str, int]:
        impact = visible_in(self.context).impact(rule)
        return impact.model_dump() if impact else {}


class SampledRuleSerializer(RuleSerializer):
    sample = serializers.SerializerMethodField(help_text="Read it before you approve.")

    class Meta(RuleSerializer.Meta):
        fields = (*RuleSerializer.Meta.fields, "sample")

    def get_sample(self, rule: Rule) -> list[str]:
        return [each.text for each in evidence.sample_of(rule, visible_in(self.context))]


class RuleQuery(PageQuery):
    state = serializers.ChoiceField(Rule.State.values, required=False)


class NewRuleSerializer(DecisionSerializer):
    name = serializers.CharField(max_length=120, default="")
    pattern = serializers.CharField()
    replaces = Id(required=False)


@operation("list_rules", DECIDE_RULES, query=RuleQuery, returns=RuleSerializer, paged=True)
def list_rules(call: Call) -> Any:
    listed = Visible(call.user, call.dataset).rules().select_related("decided_by")
    return listed.filter(state=call.query["state"]) if "state" in call.query else listed


@operation("write_rule", DECIDE_RULES, body=NewRuleSerializer, returns=RuleSerializer, status=201)
def write_rule(call: Call) -> Rule:
    """A proposal. It can be approved once a refresh of the queue has filled its `impact`."""
    body = call.body
    old = _rule(call, body["replaces"]) if "replaces" in body else None
    decision = Decision(body["kind"], body["findings"])
    return approval.write_rule(
        call.dataset, call.user, body["name"], body["pattern"], decision, old
    )


@operation("get_rule", DECIDE_RULES, returns=SampledRuleSerializer)
def get_rule(call: Call, rule_id: int) -> Rule:
    return _rule(call, rule_id)


@operation("approve_rule", DECIDE_RULES, returns=RuleSerializer)
def approve_rule(call: Call, rule_id: int) -> Rule:
    approval.approve_rule(_rule(call, rule_id), call.user)
    return _rule(call, rule_id)


@operation("revoke_rule", DECIDE_RULES, returns=RuleSerializer)
def revoke_rule(call: Call, rule_id: int) -> Rule:
    approval.revoke_rule(_rule(call, rule_id), call.user)
    return _rule(call, rule_id)


def _rule(call: Call, rule_id: int) -> Rule:
    return get_object_or_404(Visible(call.user, call.dataset).rules(), pk=rule_id)


routes = [
    route("rules/", "rules", get=list_rules, post=write_rule),
    route("rules/<int:rule_id>/", "rule", get=get_rule),
    route("rules/<int:rule_id>/approve/", "approve-rule", post=approve_rule),
    route("rules/<int:rule_id>/revoke/", "revoke-rule", post=revoke_rule),
]
