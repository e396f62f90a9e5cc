from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import DatasetRequest, requires
from common.forms import id_in, refusals_as_errors
from curation.language.decisions import PRESENT, Decision
from curation.models import Rule
from curation.ontology.findings import Ontology
from curation.permissions import DECIDE_RULES
from curation.refresh_requests import active_refresh
from curation.rules import approval
from curation.rules.forms import RuleForm
from curation.suggestions.highlighting import marked


@requires(DECIDE_RULES)
def rule_list(request: DatasetRequest) -> HttpResponse:
    dataset, ontology = request.dataset, Ontology(request.dataset)
    precision = approval.measured_precision(dataset, ontology)
    decided = dataset.rules.exclude(decided_by=None).select_related("decided_by")

    def rows(listed: list[Rule]) -> list[tuple[Rule, str, object]]:
        return [(rule, ontology.describe(rule.decision), precision.get(rule.pk)) for rule in listed]

    context = {
        "proposed": rows(approval.worth_reviewing(dataset)),
        "approved": rows([rule for rule in decided if rule.state == Rule.State.APPROVED]),
        "revoked": rows([rule for rule in decided if rule.state == Rule.State.REVOKED]),
        "job": active_refresh(dataset),
    }
    return render(request, "curation/rules.html", context)


@requires(DECIDE_RULES)
def rule_page(request: DatasetRequest, rule_id: int) -> HttpResponse:
    dataset, ontology = request.dataset, Ontology(request.dataset)
    job = active_refresh(dataset)  # before the impact that it publishes
    rule = get_object_or_404(dataset.rules, pk=rule_id)
    context = {
        "rule": rule,
        "says": ontology.describe(rule.decision),
        "sample": [
            (match, marked(match.sentence.text, {"evidence": match.marks}))
            for match in approval.sample_of(rule, request.user)
        ],
        "precision": approval.measured_precision(dataset, ontology).get(rule.pk),
        "job": None if rule.impact else job,
    }
    return render(request, "curation/rule.html", context)


@requires(DECIDE_RULES)
def write_rule(request: DatasetRequest) -> HttpResponse:
    dataset = request.dataset
    old = dataset.rules.filter(pk=id_in(request.GET, "from")).first()
    initial = old and {
        "name": old.name,
        "pattern": old.pattern,
        "kind": old.kind,
        "finding": dataset.findings.filter(key__in=old.findings).first(),
    }
    form = RuleForm(dataset, request.POST or None, initial=initial)
    if form.is_valid():
        with refusals_as_errors(form):
            name, pattern, kind, finding = (form.cleaned_data[field] for field in form.fields)
            decision = Decision(kind, {finding.key: PRESENT} if finding else {})
            rule = approval.write_rule(dataset, request.user, name, pattern, decision, replaces=old)
            return redirect("rule", dataset.slug, rule.pk)
    return render(request, "curation/rule_form.html", {"form": form, "old": old})


@require_POST
@requires(DECIDE_RULES)
def approve_rule(request: DatasetRequest, rule_id: int) -> HttpResponse:
    rule = get_object_or_404(request.dataset.rules, pk=rule_id)
    approval.approve_rule(rule, request.user)
    messages.success(request, f"Approved: {rule.name}")
    return _next_proposal(request)


@require_POST
@requires(DECIDE_RULES)
def revoke_rule(request: DatasetRequest, rule_id: int) -> HttpResponse:
    rule = get_object_or_404(request.dataset.rules, pk=rule_id)
    was_proposed = rule.state == Rule.State.PROPOSED
    approval.revoke_rule(rule, request.user)
    messages.success(request, f"{'Rejected' if was_proposed else 'Revoked'}: {rule.name}")
    return _next_proposal(request) if was_proposed else redirect("rules", request.dataset.slug)


def _next_proposal(request: DatasetRequest) -> HttpResponse:
    if waiting := approval.worth_reviewing(request.dataset):
        return redirect("rule", request.dataset.slug, waiting[0].pk)
    return redirect("rules", request.dataset.slug)
