"""What a comparison shows, in sentences: the opening of a result page, and of the report."""

from typing import NamedTuple

from review.results import Comparison, EndpointResult, Standing
from review.stats.hypotheses import BETTER, NO_TEST, NOT_SHOWN, NonInferiority
from review.stats.mrmc import Mrmc
from review.stats.readings import Endpoint
from review.stats.standalone import Standalone
from review.stats.table_analysis import Conclusion, conclude
from review.wording import TOO_SMALL, amount, difference_text, margin_text, p_clause


class Summary(NamedTuple):
    headline: str
    figures: str
    caveat: str


def endpoint_name(row: EndpointResult) -> str:
    what = f"{row.endpoint.label} for {row.finding}" if row.finding else row.endpoint.label
    return f"{what}, {comparison_name(row)}"


def comparison_name(row: EndpointResult) -> str:
    if row.comparison == Comparison.AID:
        return "aided against unaided"
    model = row.model if row.standing == Standing.EXPLORATORY else "the model"
    return f"{model} against the readers"


def outcome(row: EndpointResult) -> str:
    """In a few words, for a table."""
    words = _direction(row.verdict, row.endpoint)
    if row.non_inferiority is None or row.verdict == NO_TEST:
        return words
    shown = "non-inferior" if row.non_inferiority.is_shown else "non-inferiority not shown"
    return shown if row.verdict == NOT_SHOWN else f"{shown}; {words}"


def endpoint_summary(row: EndpointResult) -> Summary:
    if row.mrmc is None:
        name = endpoint_name(row)
        return Summary(f"There is no result for {name}.", row.undefined, "")
    subject, other = "the readers' {} with the model", "without it"
    if row.comparison == Comparison.MODEL:
        subject, other = "the model's {}", "the readers'"
    what = f"{row.endpoint.label} for {row.finding}" if row.finding else row.endpoint.label
    return _summary(row.mrmc, subject.format(what), other, row.verdict, row.non_inferiority)


def file_summary(result: Mrmc, conclusion: Conclusion | None) -> Summary:
    conclusion = conclusion or conclude(result, None)
    label = result.endpoint.label
    first, second = result.treatments[:2]
    subject, other = f"the {label} under “{first}”", f"under “{second}”"
    if isinstance(result, Standalone):
        subject, other = f"the {label} of “{result.model}”", "the readers'"
    return _summary(result, subject, other, conclusion.verdict, conclusion.non_inferiority)


def _summary(
    result: Mrmc, subject: str, other: str, verdict: str, test: NonInferiority | None
) -> Summary:
    endpoint = result.endpoint
    opening = subject[0].upper() + subject[1:]
    direction = _direction(verdict, endpoint)
    if verdict == NO_TEST:
        headline = f"{opening} cannot be tested, since the difference does not vary."
    elif test:
        was = "was" if test.is_shown else "was not shown to be"
        margin = margin_text(test.margin, endpoint)
        headline = f"{opening} {was} non-inferior to that {_of(other)}, at a margin of {margin}."
        if verdict != NOT_SHOWN:
            headline += f" It was {direction}."
    elif verdict == NOT_SHOWN:
        headline = f"{opening} was not shown to differ from that {_of(other)}."
    else:
        headline = f"{opening} was {direction} than {other}."

    first, second = (amount(each.value, endpoint) for each in result.estimates[:2])
    figures = (
        f"It was {first} against {second}, a difference of "
        f"{difference_text(result, endpoint, '95% CI ')}"
    )
    p = result.pairs[0].p if result.pairs else result.p
    if test and test.p is not None:
        figures += f"; one-sided {p_clause(test.p)} for non-inferiority"
    elif p is not None:
        figures += f"; {p_clause(p)}"

    caveat = f"This rests on {result.reader_count} readers and {result.cases:,} cases, and holds "
    caveat += "for others like them."
    if result.is_small:
        caveat = f"{TOO_SMALL} There were {result.reader_count} readers and {result.cases} cases."
    if verdict == NOT_SHOWN and test is None:
        caveat += " It does not show that the two are alike: any difference in the interval fits."
    return Summary(headline, f"{figures}.", caveat)


def _of(other: str) -> str:
    return "of the readers" if other == "the readers'" else other


def _direction(verdict: str, endpoint: Endpoint) -> str:
    if verdict in (NO_TEST, NOT_SHOWN, ""):
        return verdict
    if endpoint == Endpoint.TIME:
        return "shorter" if verdict == BETTER else "longer"
    return "higher" if verdict == BETTER else "lower"
