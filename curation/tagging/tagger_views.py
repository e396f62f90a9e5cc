"""The tagging page, and the two routes that its script calls."""

import uuid
from typing import Annotated, Literal

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST
from pydantic import BaseModel, Field, ValidationError

from accounts.access import DatasetRequest, requires
from common.payloads import parse_payload
from common.refusal import Refusal
from curation.language.decisions import Decision
from curation.ontology.findings import Ontology
from curation.permissions import TAG_SENTENCES
from curation.refresh_requests import active_refresh, refresh_if_due, refresh_if_outdated
from curation.rules.evidence import worth_reviewing
from curation.tagging import tags
from curation.tagging.attributes import CHOICES, Attributes
from curation.tagging.offered_sentences import describe_offers
from curation.tagging.queue import ORDERS, Selection, lease_next
from curation.visibility import Visible

Sentences = Annotated[list[Annotated[int, Field(ge=1, lt=2**62)]], Field(max_length=200)]


class NextRequest(BaseModel):
    selection: Selection = Selection()
    held: Sentences = []
    count: int = Field(default=5, ge=0, le=20)


class Action(BaseModel):
    action: Literal["tag", "skip", "undo"]
    key: uuid.UUID
    sentences: Sentences = []
    kind: str = ""
    findings: dict[str, str] = {}
    attributes: Attributes = {}
    attributes_for: int | None = None  # the first of the sentences, unless given
    seconds: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    selection: Selection = Selection()
    undoes: uuid.UUID | None = None
    last_tag: int | None = Field(default=None, ge=0, lt=2**62)  # as the offer gave it


@requires(TAG_SENTENCES)
def tagger(request: DatasetRequest) -> HttpResponse:
    try:
        selection = Selection.model_validate({k: v for k, v in request.GET.dict().items() if v})
    except ValidationError:
        raise Refusal("This is not a queue that Readroom has.") from None
    dataset = request.dataset
    visible = Visible(request.user, dataset)
    ontology = Ontology(dataset)
    refresh_if_outdated(dataset, ontology.lexicon_version)
    findings = ontology.live
    described = ("key", "name", "group", "definition", "abbreviations")
    context = {
        "selection": selection,
        "orders": ORDERS,
        "findings": findings,
        # The job is read first, so that a page which lacks its result still waits for it.
        "job": active_refresh(dataset),
        "coverage": visible.coverage(),
        "withheld": visible.withheld,
        "proposed_rules": len(worth_reviewing(visible)),
        "setup": {
            "selection": selection.model_dump(),
            "attributes": CHOICES,
            "findings": [{name: getattr(each, name) for name in described} for each in findings],
        },
    }
    return render(request, "curation/tagger.html", context)


@require_POST
@requires(TAG_SENTENCES)
def next_sentences(request: DatasetRequest) -> HttpResponse:
    asked = parse_payload(request, NextRequest)
    visible = Visible(request.user, request.dataset)
    families = lease_next(visible, asked.selection, asked.held, asked.count)
    offers = describe_offers(visible, asked.selection, families)
    coverage = visible.coverage()
    return JsonResponse(
        {
            "cards": [offer.model_dump(by_alias=True) for offer in offers],
            "covered": coverage.covered,
            "reports": coverage.reports,
        }
    )


@require_POST
@requires(TAG_SENTENCES)
def decide(request: DatasetRequest) -> HttpResponse:
    action = parse_payload(request, Action)
    dataset = request.dataset
    user = request.user
    if action.action == "undo" and action.undoes:
        tags.undo_tags(dataset, user, action.undoes, action.key)
    elif action.action == "skip":
        tags.skip(dataset, user, action.sentences)
    elif action.action == "tag" and action.sentences:
        selection = action.selection
        checked = None
        if selection.rule:
            checked = Visible(user, dataset).rules().filter(pk=selection.rule).first()
        attributes = {}
        if action.attributes:
            attributes[action.attributes_for or action.sentences[0]] = action.attributes
        tags.save_tags(
            dataset,
            user,
            action.sentences,
            Decision(action.kind, action.findings),
            action.key,
            attributes=attributes,
            seconds=action.seconds,
            adjudicates=selection.shows_tags,
            last_tag_seen=action.last_tag,
            as_dispute=selection.order == "disputes" and action.last_tag is None,
            checks_rule=checked,
        )
        refresh_if_due(dataset)
    else:
        raise Refusal("A tag needs a sentence, and an undo needs the key of a tag.")
    return JsonResponse({"saved": True})
