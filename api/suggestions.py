from rest_framework import serializers

from api.jobs import JobSerializer
from api.operations import Call, operations_under, route
from curation.suggestions import questions
from curation.suggestions.classifying import request_classifying
from curation.suggestions.forms import MOST_SENTENCES
from curation.suggestions.overview import Overview, overview_of
from curation.suggestions.permissions import (
    ASK_LANGUAGE_MODEL,
    ORDER_SOURCES,
    SEE_SOURCES,
    TRAIN_CLASSIFIER,
)
from curation.suggestions.source_order import set_source_order
from curation.suggestions.sources.interface import SOURCE_TITLES
from jobs.models import Job

operation = operations_under("suggestions")


class SourceCountSerializer(serializers.Serializer):
    key = serializers.CharField()
    name = serializers.CharField()
    is_on = serializers.BooleanField()
    leads = serializers.IntegerField(help_text="The sentences for which its suggestion is used.")


class EncoderSerializer(serializers.Serializer):
    name = serializers.CharField()
    tags = serializers.IntegerField(help_text="That the classifier last learned from.")
    to_embed = serializers.IntegerField(allow_null=True)


class CostSerializer(serializers.Serializer):
    """An estimate, for all the sentences that have not been sent."""

    sentences = serializers.IntegerField()
    tokens_sent = serializers.IntegerField()
    tokens_received = serializers.IntegerField()
    is_measured = serializers.BooleanField(help_text="Whether the tokens go by the last job.")
    seconds = serializers.FloatField(allow_null=True)
    price = serializers.FloatField(allow_null=True)


class LanguageModelSerializer(serializers.Serializer):
    name = serializers.CharField()
    address = serializers.CharField(help_text="Where report text goes.")
    version = serializers.CharField(help_text="Send it back when you ask.")
    answered = serializers.IntegerField()
    faults = serializers.DictField(child=serializers.IntegerField())
    cost = CostSerializer()


class SourcesSerializer(serializers.Serializer):
    order = serializers.ListField(child=serializers.CharField())
    sources = SourceCountSerializer(many=True)
    disagreements = serializers.IntegerField()
    encoder = EncoderSerializer(allow_null=True)
    language_model = LanguageModelSerializer(allow_null=True)
    wrong_setting = serializers.CharField(allow_blank=True)


class SourceOrderSerializer(serializers.Serializer):
    order = serializers.ListField(
        child=serializers.ChoiceField(list(SOURCE_TITLES)),
        help_text="The first that does not abstain is used. One that is left out is off.",
    )


class AskSerializer(serializers.Serializer):
    sentences = serializers.IntegerField(
        min_value=0, max_value=MOST_SENTENCES, help_text="At most so many, the most frequent first."
    )
    version = serializers.CharField(help_text="The language model's, from beside its cost.")


@operation("get_sources", SEE_SOURCES, returns=SourcesSerializer)
def get_sources(call: Call) -> Overview:
    return overview_of(call.dataset)


@operation("order_sources", ORDER_SOURCES, body=SourceOrderSerializer, returns=SourcesSerializer)
def order_sources(call: Call) -> Overview:
    """A job then chooses each sentence's suggestion again."""
    set_source_order(call.dataset, call.user, call.body["order"])
    return overview_of(call.dataset)


@operation("train_classifier", TRAIN_CLASSIFIER, returns=JobSerializer, status=202)
def train_classifier(call: Call) -> Job:
    """With the sentence encoder. A refresh of the queue also does this when it is due."""
    return request_classifying(call.dataset, call.user)


@operation(
    "ask_language_model", ASK_LANGUAGE_MODEL, body=AskSerializer, returns=JobSerializer, status=202
)
def ask_language_model(call: Call) -> Job:
    """Sends report text. If the model is being asked already, that job is returned."""
    body = call.body
    return questions.request_answers(call.dataset, call.user, body["sentences"], body["version"])


@operation("forget_faults", ASK_LANGUAGE_MODEL)
def forget_faults(call: Call) -> None:
    """The sentences without a usable answer then count as not yet sent."""
    questions.forget_faults(call.dataset, call.user)


routes = [
    route("sources/", "sources", get=get_sources),
    route("sources/order/", "order-sources", put=order_sources),
    route("sources/classifier/train/", "train-classifier", post=train_classifier),
    route("sources/language-model/ask/", "ask-language-model", post=ask_language_model),
    route("sources/language-model/faults/", "forget-faults", delete=forget_faults),
]
