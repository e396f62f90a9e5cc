"""A closed study's results as they are shown: which endpoint leads, and the figure of each."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.http import HttpResponse

from review.endpoint_charts import comparison_plot
from review.models import Study
from review.results import Comparison, EndpointResult, QuestionResult, Standing
from review.statements import (
    Summary,
    agreement_summary,
    endpoint_name,
    endpoint_summary,
    what_flatters_the_model,
)
from review.stats.hypotheses import superiority
from review.stats.readings import Endpoint


@dataclass(frozen=True)
class Headline:
    """The primary endpoint's result. `number` is its place in `endpoints_in`, if it has one."""

    summary: Summary
    warnings: list[str]
    is_small: bool = False
    number: int | None = None


def endpoints_in(results: Sequence[QuestionResult]) -> list[EndpointResult]:
    """The primary one first."""
    rows = [row for result in results for row in result.endpoints or _stored_by_0_1_0(result)]
    return sorted(rows, key=lambda row: list(Standing).index(row.standing))


def headline_of(study: Study, results: Sequence[QuestionResult]) -> Headline | None:
    """None for a study that was opened before protocols named a primary endpoint."""
    for result in results:
        if result.standing == Standing.PRIMARY:
            return Headline(agreement_summary(result), result.warnings if study.model else [])
    rows = endpoints_in(results)
    if not rows or rows[0].standing != Standing.PRIMARY:
        return None
    if rows[0].mrmc is None:
        return Headline(endpoint_summary(rows[0]), [])
    warnings = what_flatters_the_model(study)
    if study.reference == Study.Reference.READERS and rows[0].endpoint != Endpoint.TIME:
        warnings.append(f"The reference was {study.get_reference_display()}.")
    return Headline(endpoint_summary(rows[0]), warnings, rows[0].mrmc.is_small, 0)


def corrected_tests(results: Sequence[QuestionResult]) -> int:
    """How many tests Holm's correction allowed for."""
    rows: list[QuestionResult | EndpointResult] = [*results, *endpoints_in(results)]
    return sum(row.p_holm is not None for row in rows)


def endpoint_plot(row: EndpointResult, study_label: str) -> HttpResponse:
    assert row.mrmc
    margin = row.non_inferiority.margin if row.non_inferiority else None
    return comparison_plot(row.mrmc, margin, f"{study_label}: {endpoint_name(row)}")


def _stored_by_0_1_0(result: QuestionResult) -> list[EndpointResult]:
    if result.aid is None or result.aid.mrmc is None:
        return []
    mrmc = result.aid.mrmc
    row = EndpointResult(
        finding=result.finding,
        endpoint=Endpoint.AUC,
        comparison=Comparison.AID,
        model="",
        standing=Standing.EXPLORATORY,
        mrmc=mrmc,
        verdict=superiority(mrmc, mrmc.p),
    )
    return [row]
