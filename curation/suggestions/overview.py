"""How each source of suggestions stands in a dataset, for the Sources page and the API."""

from dataclasses import dataclass
from pathlib import PurePath

from django.db.models import Count

from accounts.models import Dataset
from common.refusal import Refusal
from common.stale_forms import version_of
from curation.sentence_states import tagging_of
from curation.suggestions.classifying import last_classified
from curation.suggestions.questions import Cost, Question
from curation.suggestions.sources import configuration
from curation.suggestions.sources.interface import SOURCE_TITLES


@dataclass(frozen=True)
class SourceCount:
    key: str
    name: str
    is_on: bool
    leads: int  # the sentences whose suggestion is this source's


@dataclass(frozen=True)
class EncoderOverview:
    name: str
    tags: int  # that the classifier last learned from; 0 until it has
    to_embed: int | None  # None before the first job


@dataclass(frozen=True)
class LanguageModelOverview:
    name: str
    address: str
    version: str
    answered: int
    faults: dict[str, int]
    cost: Cost


@dataclass
class Overview:
    order: list[str]
    order_version: str
    sources: list[SourceCount]
    disagreements: int  # among the sentences that wait for a tag
    encoder: EncoderOverview | None
    language_model: LanguageModelOverview | None = None
    wrong_setting: str = ""


def overview_of(dataset: Dataset) -> Overview:
    """It counts every split, so it is not for a blinded user."""
    order = tagging_of(dataset).source_order
    states = dataset.sentence_states.exclude(reports=0)
    leads = dict(
        states.exclude(suggested_kind="").values_list("suggested_by").annotate(Count("pk"))
    )
    keys = order + [key for key in SOURCE_TITLES if key not in order]
    overview = Overview(
        order=order,
        order_version=version_of(order),
        sources=[
            SourceCount(key, SOURCE_TITLES[key], key in order, leads.get(key, 0)) for key in keys
        ],
        disagreements=states.filter(wants_tag=True, sources_disagree=True).count(),
        encoder=_encoder(dataset),
    )
    try:
        overview.language_model = _language_model(dataset)
    except Refusal as refusal:
        overview.wrong_setting = str(refusal)
    return overview


def _encoder(dataset: Dataset) -> EncoderOverview | None:
    if not configuration.sentence_encoder():
        return None
    name = PurePath(configuration.sentence_encoder()).name
    last = last_classified(dataset)
    if last is None:
        return EncoderOverview(name, tags=0, to_embed=None)
    return EncoderOverview(name, last.tags, last.to_embed)


def _language_model(dataset: Dataset) -> LanguageModelOverview | None:
    if configuration.language_model() is None:
        return None
    question = Question(dataset)
    return LanguageModelOverview(
        name=question.model.name,
        address=question.model.address,
        version=question.version,
        answered=question.answers().filter(fault="").count(),
        faults=question.faults(),
        cost=question.cost(),
    )
