from django.urls import include, path

urlpatterns = [
    path("", include(f"{app}.urls"))
    for app in ("api", "catalog", "review", "training", "curation", "jobs", "accounts")
]
