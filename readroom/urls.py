from django.urls import include, path

APPS = (
    "readroom.doctor",
    "api",
    "catalog",
    "review",
    "validation.error_review",
    "validation.reports",
    "validation.scores",
    "training",
    "curation.checks",
    "curation.cohorts",
    "curation",
    "jobs",
    "accounts",
    "manual",
)

urlpatterns = [path("", include(f"{app}.urls")) for app in APPS]
