from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from api.imports import ImportSerializer
from api.operations import Call, Id, operations_under, route
from catalog.fetching.configuration import configured_archive, is_set_up
from catalog.fetching.requesting import active_fetch, start_fetch
from catalog.fetching.wanted import count_wanted
from catalog.permissions import IMPORT_EXAMS
from corpus.models import Import
from curation.cohorts.models import Cohort
from jobs.dispatch import send

operation = operations_under("imports")


class FetchScopeSerializer(serializers.Serializer):
    cohort = Id(allow_null=True, default=None, help_text="By default, the whole dataset.")


class NewFetchSerializer(FetchScopeSerializer):
    keep_non_chest = serializers.BooleanField(
        default=False, help_text="Use images whose headers name another body part."
    )


class FetchPreviewSerializer(serializers.Serializer):
    archive = serializers.CharField(allow_null=True, help_text="Its host, if one is set up.")
    exams = serializers.IntegerField(help_text="How many have no image.")
    under_way = serializers.IntegerField(allow_null=True, help_text="The import that fetches them.")


@operation(
    "preview_fetch", IMPORT_EXAMS, query=FetchScopeSerializer, returns=FetchPreviewSerializer
)
def preview_fetch(call: Call) -> dict[str, Any]:
    """What a fetch would ask for. The archive is not contacted."""
    cohort = _cohort(call, call.query["cohort"])
    under_way = active_fetch(call.dataset, cohort)
    return {
        "archive": configured_archive().address if is_set_up() else None,
        "exams": count_wanted(call.dataset, cohort),
        "under_way": under_way.pk if under_way else None,
    }


@operation(
    "fetch_images", IMPORT_EXAMS, body=NewFetchSerializer, returns=ImportSerializer, status=202
)
def fetch_images(call: Call) -> Import:
    """From the site's archive, for the exams that have none. Follow and undo it as an import."""
    cohort = _cohort(call, call.body["cohort"])
    source = start_fetch(call.dataset, cohort, call.user, call.body["keep_non_chest"])
    assert source.job
    send(source.job)
    return source


def _cohort(call: Call, cohort_id: int | None) -> Cohort | None:
    return None if cohort_id is None else get_object_or_404(call.dataset.cohorts, pk=cohort_id)


routes = [route("fetch/", "fetch", get=preview_fetch, post=fetch_images)]
