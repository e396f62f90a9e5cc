import dataclasses
import uuid
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from api.jobs import JobSerializer
from api.operations import Call, Id, PageQuery, operations_under, route
from common.uploads import keep_uploads
from curation.language.decisions import PRESENT, UNCERTAIN, Decision, Kind
from curation.models import Tag
from curation.ontology.findings import Ontology
from curation.permissions import EXPORT_TAGS, IMPORT_TAGS, TAG_SENTENCES
from curation.refresh_requests import refresh_if_due, refresh_if_outdated, request_refresh
from curation.tagging import tag_files, tag_import, tags
from curation.tagging.attributes import CHOICES, attributes_by_sentence, attributes_in
from curation.tagging.queue import ORDERS, Selection, lease_next
from curation.tagging.sentence_search import STATES, find_sentences
from curation.visibility import ShownSentence, Visible
from jobs.dispatch import send
from jobs.models import Job

operation = operations_under("tagging")


def visible_in(context: Any) -> Visible:
    """For a serializer, made once for all its rows."""
    if "visible" not in context:
        context["visible"] = Visible(context["call"].user, context["call"].dataset)
    return context["visible"]


class DecisionSerializer(serializers.Serializer):
    kind = serializers.ChoiceField([kind.value for kind in Kind])
    findings = serializers.DictField(
        child=serializers.ChoiceField([PRESENT, UNCERTAIN]), default=dict, help_text="By key."
    )


def attributes_field(**options: Any) -> serializers.DictField:
    values = serializers.DictField(child=serializers.CharField(allow_blank=True))
    return serializers.DictField(child=values, **options)


class OfferedSentenceSerializer(serializers.Serializer):
    """Without its verdict, so that a second tagger is blind to the first."""

    id = serializers.IntegerField(source="pk")
    text = serializers.CharField()
    reports = serializers.IntegerField()
    suggestion = serializers.SerializerMethodField()
    suggested_by = serializers.CharField(allow_blank=True, help_text="The suggestion's source.")
    sources_disagree = serializers.BooleanField()
    attributes = attributes_field(
        help_text="Side, size and change by finding's key: the verdict's, or else the suggestion's."
    )

    @extend_schema_field(DecisionSerializer(allow_null=True))
    def get_suggestion(self, sentence: ShownSentence) -> Any:
        return self._resolved(sentence.suggestion)

    def _resolved(self, decision: Decision | None) -> Any:
        if decision is None:
            return None
        if "ontology" not in self.context:
            self.context["ontology"] = Ontology(self.context["call"].dataset)
        return self.context["ontology"].resolve(decision)._asdict()


class SentenceSerializer(OfferedSentenceSerializer):
    """With what holds for it now."""

    verdict = serializers.SerializerMethodField()
    rests_on = serializers.CharField(source="source")

    @extend_schema_field(DecisionSerializer(allow_null=True))
    def get_verdict(self, sentence: ShownSentence) -> Any:
        return self._resolved(sentence.decision)


class SentenceQuery(PageQuery):
    search = serializers.CharField(default="", max_length=200)
    state = serializers.ChoiceField(list(STATES), default="")
    finding = serializers.CharField(default="", max_length=100, help_text="A key.")
    side = serializers.ChoiceField(CHOICES["side"], default="")
    size = serializers.ChoiceField(CHOICES["size"], default="")
    change = serializers.ChoiceField(CHOICES["change"], default="")


class LeaseSerializer(serializers.Serializer):
    order = serializers.ChoiceField(list(ORDERS), default="coverage")
    finding = serializers.CharField(default="", max_length=100, help_text="A key.")
    search = serializers.CharField(default="", max_length=200)
    count = serializers.IntegerField(min_value=1, max_value=100, default=20)


class OfferSerializer(serializers.Serializer):
    results = OfferedSentenceSerializer(many=True)


class TagSerializer(serializers.ModelSerializer):
    user = serializers.CharField()

    class Meta:
        model = Tag
        fields = (
            "id",
            "sentence",
            "user",
            "kind",
            "findings",
            "attributes",
            "is_adjudication",
            "key",
            "undoes",
            "created_at",
        )
        validators = ()


class TagQuery(PageQuery):
    sentence = Id(required=False)


class KeySerializer(serializers.Serializer):
    key = serializers.UUIDField(
        required=False, help_text="Yours, to make a second delivery harmless."
    )


class NewTagSerializer(DecisionSerializer, KeySerializer):
    sentences = serializers.ListField(child=Id(), min_length=1, max_length=200)
    attributes = attributes_field(
        default=dict,
        help_text="By finding's key, the `side`, `size` or `change` that you correct in each of "
        "the sentences. An empty value clears one.",
    )
    adjudicates = serializers.BooleanField(default=False, help_text="Settles others' tags.")
    last_tag = Id(
        required=False,
        help_text="With `adjudicates`, the id of the newest tag that you have seen. "
        "If a colleague has tagged since, yours is refused.",
    )


class UndoSerializer(serializers.Serializer):
    key = serializers.UUIDField(help_text="Of your tag.")


class TagFileSerializer(serializers.Serializer):
    file = serializers.FileField(max_length=200)
    overwrite = serializers.BooleanField(
        default=False, help_text="Where a finding or a rule's approval differs, take the file's."
    )


@operation(
    "list_sentences", TAG_SENTENCES, query=SentenceQuery, returns=SentenceSerializer, paged=True
)
def list_sentences(call: Call) -> Any:
    visible = Visible(call.user, call.dataset)
    query = call.query
    found = find_sentences(
        visible,
        query["search"].split()[:20],
        query["state"],
        query["finding"],
        {name: query[name] for name in CHOICES},
    )
    shown = visible.show(found.filter(pk__gt=query["after"]).order_by("pk")[: query["limit"] + 1])
    attributes = attributes_by_sentence(call.dataset, Ontology(call.dataset), shown)
    return [dataclasses.replace(each, attributes=attributes[each.pk]) for each in shown]


@operation("lease_sentences", TAG_SENTENCES, body=LeaseSerializer, returns=OfferSerializer)
def lease_sentences(call: Call) -> Any:
    """The next to tag. They are kept from other taggers for 15 minutes."""
    count = call.body.pop("count")
    ontology = Ontology(call.dataset)
    refresh_if_outdated(call.dataset, ontology.lexicon_version)
    families = lease_next(Visible(call.user, call.dataset), Selection(**call.body), [], count)
    offered = [sentence for family in families for sentence in family]
    for sentence in offered:
        sentence.attributes = attributes_in(sentence.suggestion, sentence.attributes, {}, ontology)
    return {"results": offered}


@operation("refresh_queue", TAG_SENTENCES, returns=JobSerializer, status=202)
def refresh_queue(call: Call) -> Job:
    """Bring suggestions, rule matches and the queue's order up to date."""
    return request_refresh(call.dataset, call.user)


@operation("list_tags", TAG_SENTENCES, query=TagQuery, returns=TagSerializer, paged=True)
def list_tags(call: Call) -> Any:
    """The whole history. Of each person's rows for a sentence, the last counts."""
    history = Visible(call.user, call.dataset).tags().select_related("user")
    return history.filter(sentence=call.query["sentence"]) if "sentence" in call.query else history


@operation("save_tag", TAG_SENTENCES, body=NewTagSerializer, returns=KeySerializer, status=201)
def save_tag(call: Call) -> Any:
    """It is stored as your own decision. A key that was used for another is refused."""
    body = call.body
    key = body.get("key") or uuid.uuid4()
    decision = Decision(body["kind"], body["findings"])
    tags.save_tags(
        call.dataset,
        call.user,
        body["sentences"],
        decision,
        key,
        attributes=dict.fromkeys(body["sentences"], body["attributes"]),
        adjudicates=body["adjudicates"],
        last_tag_seen=body.get("last_tag"),
    )
    refresh_if_due(call.dataset)
    return {"key": key}


@operation("undo_tag", TAG_SENTENCES, body=UndoSerializer)
def undo_tag(call: Call) -> None:
    tags.undo_tags(call.dataset, call.user, call.body["key"], uuid.uuid4())


@operation("export_tags", EXPORT_TAGS, returns="application/jsonl")
def export_tags(call: Call) -> HttpResponseBase:
    """Tags, rules and ontology as one file."""
    return tag_files.tag_download(call.dataset, call.user)


@operation("import_tags", IMPORT_TAGS, body=TagFileSerializer, returns=JobSerializer, status=202)
def import_tags(call: Call) -> Job:
    """The job's result lists where the file differs from the dataset."""
    path = keep_uploads([call.body["file"]])
    job, _ = tag_import.tag_import_jobs(call.dataset, call.user, path, call.body["overwrite"])
    return send(job)


routes = [
    route("sentences/", "sentences", get=list_sentences),
    route("queue/", "queue", post=lease_sentences),
    route("queue/refresh/", "refresh", post=refresh_queue),
    route("tags/", "tags", get=list_tags, post=save_tag),
    route("tags/undo/", "undo-tag", post=undo_tag),
    route("tags/file/", "tag-file", get=export_tags, post=import_tags),
]
