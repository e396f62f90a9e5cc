"""Planning a study. A plan is all in its address, so it can be bookmarked and shared."""

from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.http import Http404, HttpResponse
from django.shortcuts import render

from accounts.access import DatasetRequest, requires
from common.forms import refusals_as_errors
from review import planning
from review.permissions import SEE_STUDY_RESULTS
from review.plan_charts import power_plot, width_plot
from review.result_forms import PlanningForm, PowerForm, WidthForm
from review.stats.power import Plan
from review.stats.widths import WidthPlan
from review.wording import plan_sentences, width_sentences


class Planned(NamedTuple):
    sources: list[planning.Source]
    source: planning.Source | None
    form: PlanningForm
    plan: Any  # None if the form has errors


@requires(SEE_STUDY_RESULTS)
def power_page(request: DatasetRequest) -> HttpResponse:
    planned = _planned(request, PowerForm)
    plan = planned.plan
    context = planned._asdict()
    if isinstance(plan, Plan) and plan.cases:
        design = {
            "sizing": _sizing(plan_sentences(plan), planned),
            "positives": plan.positives,
            "randoms": plan.cases - (plan.positives or 0),
            "groups": plan.groups,
            "primary_endpoint": plan.endpoint.value,
            "primary_comparison": "model" if plan.is_standalone else "aid",
            "design": "unaided" if plan.is_standalone else "crossover",
            "endpoint_margin": plan.margin or "",
        }
        context["design"] = urlencode(design)
    return render(request, "review/plan_power.html", context)


@requires(SEE_STUDY_RESULTS)
def width_page(request: DatasetRequest) -> HttpResponse:
    planned = _planned(request, WidthForm)
    plan = planned.plan
    context = planned._asdict()
    if isinstance(plan, WidthPlan):
        design = {
            "sizing": _sizing(width_sentences(plan), planned),
            "positives": plan.cases // 2,
            "randoms": plan.cases - plan.cases // 2,
            "primary_endpoint": "agreement",
        }
        context["design"] = urlencode(design)
    return render(request, "review/plan_width.html", context)


@requires(SEE_STUDY_RESULTS)
def power_chart(request: DatasetRequest) -> HttpResponse:
    if plan := _planned(request, PowerForm).plan:
        return power_plot(plan)
    raise Http404


@requires(SEE_STUDY_RESULTS)
def width_chart(request: DatasetRequest) -> HttpResponse:
    if plan := _planned(request, WidthForm).plan:
        return width_plot(plan)
    raise Http404


def _planned(request: DatasetRequest, kind: type[PlanningForm]) -> Planned:
    for_power = kind is PowerForm
    sources = [
        source
        for source in planning.sources_of(request.dataset, request.user)
        if (source.pilot if for_power else source.spread)
    ]
    key = request.GET.get("pilot", "")
    source = next((source for source in sources if source.key == key), None)
    form = kind(request.GET, source is not None, source.seconds if source else None)
    plan = None
    if form.is_valid():
        with refusals_as_errors(form):
            work_out = planning.power_plan if for_power else planning.width_plan
            plan = work_out(planning.find_source(sources, key), form.cleaned_data)
    return Planned(sources, source, form, plan)


def _sizing(sentences: list[str], planned: Planned) -> str:
    """For the protocol, which must say what the plan rested on."""
    if planned.source:
        return " ".join([*sentences, f"The pilot was {planned.source.label}."])
    form = planned.form
    assumed = "; ".join(
        f"{form[name].label[0].lower()}{form[name].label[1:]}: {form.cleaned_data[name]}"
        for name in form.assumed
        if name not in ("endpoint", "readers")
    )
    return " ".join([*sentences, f"These were assumed. {assumed[0].upper()}{assumed[1:]}."])
