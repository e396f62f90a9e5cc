"""Planning a study from a closed one, from uploaded grades, or from stated assumptions.

Analyses store how their endpoints vary, so a plan needs no grades and takes no job.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from accounts.models import Dataset, User
from common.refusal import Refusal
from corpus.embargoes import withheld_splits
from jobs.models import Job
from review import tables
from review.blinding import studies_with_results
from review.file_analysis import ANALYSE_FILE, AnalysedFile
from review.statements import endpoint_name
from review.stats.pilots import Assumptions, Pilot, assumed_pilot
from review.stats.power import USUAL_POWER, USUAL_SECONDS, Aims, Plan, plan_study
from review.stats.widths import Spread, WidthPlan, assumed_spread, plan_width, spread_in

ASSUMED_AGREEMENT: dict[str, Any] = {"readers": 3, "readers_aar": 0.8, "model_aar": 0.8}
MOST_FILES = 20


@dataclass(frozen=True)
class Source:
    """It has a `pilot` to plan a comparison from, or a `spread` to plan an agreement study from."""

    key: str
    label: str
    pilot: Pilot | None = None
    spread: Spread | None = None
    seconds: float | None = None  # that a case took, on average


def sources_of(dataset: Dataset, by: User) -> list[Source]:
    sources = list(_study_sources(dataset, by))
    if not withheld_splits(by, dataset):  # An uploaded file may be about any exam.
        done = dataset.jobs.filter(kind=ANALYSE_FILE, state=Job.State.DONE)
        sources += [source for job in done[:MOST_FILES] for source in _file_sources(job)]
    return [source for source in sources if source.pilot or source.spread]


def find_source(sources: Sequence[Source], key: str) -> Source | None:
    """None for no key, which stands for stated assumptions."""
    found = next((source for source in sources if source.key == key), None)
    if key and found is None:
        raise Refusal("That pilot is not available for this kind of plan. Choose another.")
    return found


def file_key(job: Job) -> str:
    return f"file-{job.pk}"


def power_plan(source: Source | None, asked: Mapping[str, Any]) -> Plan:
    assumed = _assumed(source, asked, Assumptions.model_fields)
    pilot = source.pilot if source and source.pilot else assumed_pilot(Assumptions(**assumed))
    usual = {"wanted_power": asked.get("power", USUAL_POWER), "seconds": _seconds(source)}
    return plan_study(pilot, Aims.model_validate({**usual, **asked}))


def width_plan(source: Source | None, asked: Mapping[str, Any]) -> WidthPlan:
    assumed = ASSUMED_AGREEMENT | _assumed(source, asked, ASSUMED_AGREEMENT)
    spread = source.spread if source and source.spread else assumed_spread(**assumed)
    return plan_width(spread, asked["cases"], asked.get("seconds", _seconds(source)))


def _assumed(
    source: Source | None, asked: Mapping[str, Any], names: Mapping[str, object]
) -> dict[str, Any]:
    assumed = {name: asked[name] for name in names if name in asked}
    if source and assumed:
        raise Refusal(f"A pilot takes the place of `{next(iter(assumed))}`. Give one or the other.")
    return assumed


def _seconds(source: Source | None) -> float:
    return source.seconds if source and source.seconds else USUAL_SECONDS


def _study_sources(dataset: Dataset, by: User) -> Iterator[Source]:
    for study in studies_with_results(by, dataset):
        title = tables.study_label(study)
        for place, result in enumerate(tables.results_of(study, by), 1):
            key, seconds = f"study-{study.pk}-{place}", result.seconds
            spread = spread_in(result, study.groups)
            yield Source(key, f"{title}: {result.finding}", spread=spread, seconds=seconds)
            for number, row in enumerate(result.endpoints or [], 1):
                label = f"{title}: {endpoint_name(row)}"
                yield Source(f"{key}-{number}", label, pilot=row.pilot, seconds=seconds)


def _file_sources(job: Job) -> Iterator[Source]:
    analysed = job.result_as(AnalysedFile)
    if analysed is None:
        return
    if analysed.pilot:
        label = f"{analysed.name}: {analysed.pilot.endpoint.label} (job {job.pk})"
        yield Source(file_key(job), label, pilot=analysed.pilot)
    for number, row in enumerate(analysed.agreement or [], 1):
        label = f"{analysed.name}: {row.finding} (job {job.pk})"
        yield Source(f"{file_key(job)}-{number}", label, spread=spread_in(row))
