"""What a comparison shows, in sentences: the opening of a result page, and of the report."""

from collections.abc import Mapping
from typing import NamedTuple

from common.templatetags.figures import signed
from corpus.models import Split
from review.models import Study
from review.results import Comparison, EndpointResult, QuestionResult, Standing
from review.stats.hypotheses import BETTER, NO_TEST, NOT_SHOWN, NonInferiority
from review.stats.mrmc import Mrmc
from review.stats.readings import Endpoint
from review.stats.standalone import Standalone
from review.stats.table_analysis import Conclusion, conclude
from review.stats.verdicts import NO_VERDICT
from review.wording import TOO_SMALL, amount, difference_text, margin_text, p_clause


class Summary(NamedTuple):
    headline: str
    figures: str
    caveat: str


def measure_name(row: EndpointResult) -> str:
    return f"{row.endpoint.label} for {row.finding}" if row.finding else row.endpoint.label


def endpoint_name(row: EndpointResult) -> str:
    return f"{measure_name(row)}, {comparison_name(row)}"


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
    subject = subject.format(measure_name(row))
    return _summary(row.mrmc, subject, other, row.verdict, row.non_inferiority)


def agreement_summary(result: QuestionResult) -> Summary:
    basis = f"This rests on {result.cases:,} cases, and holds for these {result.readers} readers."
    caveat = f"{basis} To agree with radiologists is not always to be right."
    if result.readers_aar is None:
        return Summary(f"There is no result for {result.finding}.", " ".join(result.warnings), "")
    if result.model_aar is None:
        headline = f"On {result.finding}, two readers agreed {result.readers_aar:.1%} of the time."
        return Summary(headline, "", basis)
    figures = (
        f"It agreed with a radiologist {result.model_aar:.1%} of the time, and two radiologists "
        f"with each other {result.readers_aar:.1%}: a difference of {signed(result.delta)}"
    )
    if result.ci_low is not None:
        figures += f" (95% CI {signed(result.ci_low)} to {signed(result.ci_high)})"
    return Summary(f"On {result.finding}, {_agreement_verdict(result)}.", f"{figures}.", caveat)


def what_flatters_the_model(study: Study) -> list[str]:
    warnings = []
    if study.run_id and Split.VALIDATION in study.splits:
        which = "These are" if len(study.splits) == 1 else "These may include"
        warnings.append(
            f"{which} validation cases, on which the model was tuned, so they flatter it."
        )
    if study.design == Study.Design.CONCURRENT:
        warnings.append(
            "The readers saw the model's answers. So they are not independent of it, or of each "
            "other, and agree more than they would alone."
        )
    return warnings


def reference_origin(sources: Mapping[str, int]) -> str:
    """`sources` counts the reference answers by where they came from."""
    named = {Study.Reference(source).label: count for source, count in sources.items() if source}
    if len(named) > 1:
        parts = "; ".join(f"{count:,} were {label}" for label, count in named.items())
        return f"Of the reference answers, {parts}."
    return "".join(f"The reference was {label}." for label in named)


def file_summary(result: Mrmc, conclusion: Conclusion | None) -> Summary:
    conclusion = conclusion or conclude(result, None)
    label = result.endpoint.label
    first, second = result.treatments[:2]
    subject, other = f"the {label} under “{first}”", f"under “{second}”"
    if isinstance(result, Standalone):
        subject, other = f"the {label} of “{result.model}”", "the readers'"
    return _summary(result, subject, other, conclusion.verdict, conclusion.non_inferiority)


def _agreement_verdict(result: QuestionResult) -> str:
    if not result.verdict or result.verdict.startswith(NO_VERDICT):
        return f"the model gets {result.verdict or NO_VERDICT}"
    superiority, _, against_margin = result.verdict.partition("; ")
    words = {
        "agrees more": "agreed with the radiologists more than they did with each other",
        "agrees less": "agreed with the radiologists less than they did with each other",
    }.get(superiority, "was not shown to agree with the radiologists more or less than they did")
    return f"the model {words} ({against_margin})" if against_margin else f"the model {words}"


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

    size = f"{result.reader_count} readers and {result.cases:,} cases"
    if endpoint != Endpoint.TIME and result.positives is not None:
        size += f", {result.positives:,} of them positive"
    caveat = f"This rests on {size}, and holds for others like them."
    if result.is_small:
        caveat = f"{TOO_SMALL} There were {size}."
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
