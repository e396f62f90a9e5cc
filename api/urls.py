from typing import Any

from django.urls import include, path, re_path

from api import (
    checks,
    cohorts,
    datasets,
    error_review,
    exams,
    fetching,
    imports,
    jobs,
    labels,
    ontology,
    protocols,
    reading,
    reference,
    results,
    rules,
    runs,
    scores,
    studies,
    suggestions,
    tagging,
    validations,
)
from api.operations import route

in_dataset = [
    *datasets.routes,
    *jobs.routes,
    *imports.routes,
    *exams.routes,
    *ontology.routes,
    *tagging.routes,
    *rules.routes,
    *suggestions.routes,
    *labels.routes,
    *cohorts.routes,
    *fetching.routes,
    *checks.routes,
    *runs.routes,
    *scores.routes,
    *validations.routes,
    *error_review.routes,
    *studies.routes,
    *protocols.routes,
    *results.routes,
    *reading.routes,
]

version_1: list[Any] = [
    path("schema.json", reference.schema, name="api-schema"),
    path("docs/", reference.Docs.as_view(), name="api-docs"),
    route("presets/", "presets", get=runs.list_presets),
    route("datasets/", "datasets", get=datasets.list_datasets, post=datasets.create_dataset),
    path("datasets/<str:slug>/", include(in_dataset)),
    re_path("", reference.NoSuchRoute.as_view(), name="api-missing"),
]
urlpatterns = [path("api/v1/", include(version_1))]
