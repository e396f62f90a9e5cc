from typing import Any

from django.http import HttpResponseBase
from rest_framework import serializers

from api.operations import Call, operations_under, route
from review import planning
from review.permissions import SEE_STUDY_RESULTS
from review.plan_charts import power_plot, width_plot
from review.stats.power import Plan
from review.stats.widths import WidthPlan

operation = operations_under("plans")
PILOT_HELP = "A `key` from the list of pilots. Without one, the plan rests on stated assumptions."


def _assumption(help_text: str) -> serializers.FloatField:
    return serializers.FloatField(required=False, help_text=f"Without a pilot: {help_text}.")


class PilotSerializer(serializers.Serializer):
    key = serializers.CharField()
    name = serializers.CharField(source="label")
    plans = serializers.SerializerMethodField(help_text="`power` or `width`.")
    seconds = serializers.FloatField(allow_null=True, help_text="That a case took, on average.")

    def get_plans(self, source: planning.Source) -> str:
        return "power" if source.pilot else "width"


class PilotsSerializer(serializers.Serializer):
    pilots = PilotSerializer(many=True)


class PowerQuery(serializers.Serializer):
    pilot = serializers.CharField(max_length=100, default="", help_text=PILOT_HELP)
    readers = serializers.IntegerField(default=10)
    effect = serializers.FloatField(default=0.05, help_text="The true difference in the endpoint.")
    margin = serializers.FloatField(required=False, help_text="For non-inferiority.")
    power = serializers.FloatField(required=False, help_text="0.8 unless given.")
    groups = serializers.IntegerField(required=False, help_text="Of a split-plot study.")
    seconds = serializers.FloatField(required=False, help_text="To read one case once.")
    endpoint = serializers.RegexField(
        r"^(auc|sensitivity|specificity)$", required=False, help_text="Without a pilot."
    )
    expected = _assumption("the readers' usual figure for the endpoint")
    positive_share = _assumption("the share of positive cases")
    gain_sd = _assumption("how much the true difference varies between readers")
    own_correlation = _assumption("Obuchowski and Rockette's r1")
    shared_correlation = _assumption("their r2 minus r3")


class WidthQuery(serializers.Serializer):
    pilot = serializers.CharField(max_length=100, default="", help_text=PILOT_HELP)
    cases = serializers.IntegerField(default=200)
    seconds = serializers.FloatField(required=False, help_text="To read one case.")
    readers = serializers.IntegerField(required=False, help_text="Without a pilot.")
    readers_aar = _assumption("the agreement rate between radiologists")
    model_aar = _assumption("the model's with them")


class PowerPlanSerializer(serializers.Serializer):
    plan = serializers.DictField(help_text="With the keys of the `plan` command.")


class WidthPlanSerializer(serializers.Serializer):
    plan = serializers.DictField(help_text="With `cases`, `width`, `hours` and `others`.")


@operation("list_pilots", SEE_STUDY_RESULTS, returns=PilotsSerializer)
def list_pilots(call: Call) -> Any:
    """What a study can be planned from: closed studies, and grade files that were analysed."""
    return {"pilots": planning.sources_of(call.dataset, call.user)}


@operation("plan_power", SEE_STUDY_RESULTS, query=PowerQuery, returns=PowerPlanSerializer)
def plan_power(call: Call) -> Any:
    """The fewest cases for a comparison of two treatments, and the hours of reading."""
    return {"plan": _power_plan(call).model_dump(mode="json")}


@operation("plot_power", SEE_STUDY_RESULTS, query=PowerQuery, returns="image/svg+xml")
def plot_power(call: Call) -> HttpResponseBase:
    return power_plot(_power_plan(call))


@operation("plan_width", SEE_STUDY_RESULTS, query=WidthQuery, returns=WidthPlanSerializer)
def plan_width(call: Call) -> Any:
    """The 95% interval to expect for a model's agreement rate minus the average radiologist's."""
    return {"plan": _width_plan(call).model_dump(mode="json")}


@operation("plot_width", SEE_STUDY_RESULTS, query=WidthQuery, returns="image/svg+xml")
def plot_width(call: Call) -> HttpResponseBase:
    return width_plot(_width_plan(call))


def _power_plan(call: Call) -> Plan:
    sources = [each for each in planning.sources_of(call.dataset, call.user) if each.pilot]
    return planning.power_plan(planning.find_source(sources, call.query["pilot"]), call.query)


def _width_plan(call: Call) -> WidthPlan:
    sources = [each for each in planning.sources_of(call.dataset, call.user) if each.spread]
    return planning.width_plan(planning.find_source(sources, call.query["pilot"]), call.query)


routes = [
    route("plans/pilots/", "pilots", get=list_pilots),
    route("plans/power/", "power-plan", get=plan_power),
    route("plans/power.svg", "power-plot", get=plot_power),
    route("plans/width/", "width-plan", get=plan_width),
    route("plans/width.svg", "width-plot", get=plot_width),
]
