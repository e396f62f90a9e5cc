"""Figures and plans in words, the same on pages, in commands and in the report."""

from common.templatetags.figures import signed
from review.stats.mrmc import Estimate, Mrmc, Pair
from review.stats.power import Plan
from review.stats.readings import Endpoint
from review.stats.widths import WidthPlan

TOO_SMALL = "With so few readers or cases, the test and the intervals are unreliable."
SHARES = (Endpoint.SENSITIVITY, Endpoint.SPECIFICITY)


def amount(value: float | None, endpoint: Endpoint) -> str:
    if value is None:
        return "undefined"
    if endpoint == Endpoint.TIME:
        return f"{value:.1f} s"
    # Rounding errors can leave a mean of zeros just below zero, and "z" drops that sign.
    return f"{value:z.1%}" if endpoint in SHARES else f"{value:z.3f}"


def change(value: float, endpoint: Endpoint) -> str:
    """Without its unit."""
    if endpoint in SHARES:
        return signed(100 * value, 1)
    return signed(value, 1 if endpoint == Endpoint.TIME else 3)


def unit_of_change(endpoint: Endpoint) -> str:
    if endpoint in SHARES:
        return " points"
    return " s" if endpoint == Endpoint.TIME else ""


def margin_text(margin: float, endpoint: Endpoint) -> str:
    return f"{100 * margin if endpoint in SHARES else margin:g}{unit_of_change(endpoint)}"


def estimate_text(estimate: Estimate, endpoint: Endpoint) -> str:
    text = amount(estimate.value, endpoint)
    if estimate.ci_low is None:
        return text
    ends = (amount(end, endpoint).rstrip(" s%") for end in (estimate.ci_low, estimate.ci_high))
    return f"{text} ({' to '.join(ends)})"


def difference_text(result: Mrmc | Pair, endpoint: Endpoint, interval_name: str = "") -> str:
    text = change(result.difference, endpoint) + unit_of_change(endpoint)
    if result.ci_low is None or result.ci_high is None:
        return text
    ends = f"{change(result.ci_low, endpoint)} to {change(result.ci_high, endpoint)}"
    return f"{text} ({interval_name}{ends})"


def p_text(p: float | None) -> str:
    if p is None:
        return "undefined"
    if p < 0.001:
        return "< 0.001"
    # More digits wherever rounding would put it on a level that it is tested at.
    return f"{p:.5f}" if round(p, 3) in (0.025, 0.05) else f"{p:.3f}"


def p_clause(p: float | None) -> str:
    text = p_text(p)
    return f"p {text}" if text.startswith("<") else f"p = {text}"


def aim_text(plan: Plan) -> str:
    label = plan.endpoint.label
    if plan.margin is None:
        return f"detect a difference in {label} of {plan.effect:g}"
    return (
        f"show non-inferiority in {label} at a margin of {plan.margin:g}, if the true difference "
        f"is {plan.effect:g}"
    )


def plan_sentences(plan: Plan) -> list[str]:
    """What it takes, what it costs, and what that rests on."""
    if plan.cases is None:
        return [f"No number of cases lets {plan.readers} readers {aim_text(plan)}."]
    groups = f" in {plan.groups} groups" if plan.groups > 1 else ""
    basis = f"a pilot of {plan.pilot_readers} readers and {plan.pilot_cases} cases"
    level = "two-sided at 5%" if plan.margin is None else "one-sided at 2.5%"
    return [
        f"{plan.readers} readers{groups} need {plan.cases:,} cases, {plan.positives:,} of them "
        f"positive, for {plan.power:.1%} power to {aim_text(plan)}.",
        f"That is {plan.hours_each:,.1f} hours of reading for each and {plan.hours:,.1f} in all, "
        f"at {plan.seconds:g} seconds a reading.",
        f"It is worked out from {basis if plan.pilot_cases else 'stated assumptions'} by the "
        f"method of Hillis, Obuchowski and Berbaum, for a test that is {level}.",
    ]


def width_sentences(plan: WidthPlan) -> list[str]:
    basis = f"a pilot of {plan.pilot_cases} cases" if plan.pilot_cases else "stated assumptions"
    return [
        f"With {plan.readers} readers and {plan.cases:,} cases, expect a 95% interval of about "
        f"±{plan.reach:.3f} around the model's agreement rate minus the average radiologist's.",
        f"That is {plan.hours:,.1f} hours of reading in all, at {plan.seconds:g} seconds a case.",
        f"It is worked out from {basis}, by the normal approximation.",
    ]
