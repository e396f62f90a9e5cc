from django.urls import include, path

from curation.checks import reading_views, views

in_check = [
    path("", views.check_page, name="label-check"),
    path("next/", reading_views.next_report, name="next-report"),
    path("reports/<int:position>/", reading_views.read_report, name="read-report"),
    path("settle/", reading_views.settle_report, name="settle-report"),
    path("answers/", views.upload_answers, name="upload-answers"),
    path("close/", views.close_check, name="close-label-check"),
    path("delete/", views.delete_check, name="delete-label-check"),
    path("errors/", views.errors_page, name="label-errors"),
    path("sample.csv", views.export_sample, name="export-sample"),
]
urlpatterns = [
    path("datasets/<slug>/labels/checks/", views.check_list, name="label-checks"),
    path("datasets/<slug>/labels/checks/<int:check_id>/", include(in_check)),
]
