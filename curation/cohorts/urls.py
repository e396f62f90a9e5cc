from django.urls import include, path

from curation.cohorts import views

in_cohort = [
    path("", views.cohort_page, name="cohort"),
    path("edit/", views.edit_cohort, name="edit-cohort"),
    path("select/", views.select_again, name="select-cohort"),
    path("delete/", views.delete_cohort, name="delete-cohort"),
    path("export/", views.export_cohort, name="export-cohort"),
]
urlpatterns = [
    path("datasets/<slug>/cohorts/", views.cohort_list, name="cohorts"),
    path("datasets/<slug>/cohorts/new/", views.new_cohort, name="new-cohort"),
    path("datasets/<slug>/cohorts/<int:cohort_id>/", include(in_cohort)),
]
