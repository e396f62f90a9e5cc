from django.urls import include, path

APPS = ("api", "catalog", "review", "training", "curation.checks", "curation", "jobs", "accounts")

urlpatterns = [path("", include(f"{app}.urls")) for app in APPS]
