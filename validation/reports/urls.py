from django.urls import URLPattern, URLResolver, include, path

from validation.reports import views
from validation.reports.sections import FINDING_CHARTS

in_validation = [
    path("", views.validation_page, name="validation"),
    path("whole/", views.validation_page, {"whole": True}, name="whole-validation"),
    path("overview.svg", views.chart, {"name": "overview"}, name="validation-overview"),
    path("report.html", views.download_report, name="download-validation"),
    path("figures.csv", views.download_table, name="validation-table"),
    path("delete/", views.delete_validation, name="delete-validation"),
    path("findings/<str:key>/", views.finding_page, name="validation-finding"),
    *(
        path(f"findings/<str:key>/{name}.svg", views.chart, {"name": name}, f"validation-{name}")
        for name in FINDING_CHARTS
    ),
]
in_section: list[URLPattern | URLResolver] = [
    path("", views.validation_list, name="validations"),
    path("new/", views.new_validation, name="new-validation"),
    path("references/", views.uploaded_references, name="uploaded-references"),
    path("references/<int:reference_id>/delete/", views.delete_reference, name="delete-reference"),
    path("<int:validation_id>/", include(in_validation)),
]
urlpatterns = [path("datasets/<slug>/validations/", include(in_section))]
