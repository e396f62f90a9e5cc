from django.urls import include, path

from catalog import (
    audit_views,
    cohort_overlap,
    exam_views,
    image_views,
    import_views,
    removal_views,
    splitting_views,
    views,
)
from catalog.fetching.views import fetch_page

in_dataset = [
    path("", views.dataset_home, name="dataset"),
    path("imports/", import_views.imports, name="imports"),
    path("imports/<int:import_id>/", import_views.import_page, name="import"),
    path("imports/<int:import_id>/undo/", import_views.undo, name="undo-import"),
    path("imports/<int:import_id>/rejected.csv", import_views.rejected_csv, name="rejected"),
    path("fetch/", fetch_page, name="fetch"),
    path("audit/", audit_views.audit_page, name="audit"),
    path("audit/events.csv", audit_views.audit_csv, name="export-audit"),
    path("removals/", removal_views.removals, name="removals"),
    path("reports/split-again/", splitting_views.split_again_page, name="split-again"),
    path("cohorts/<int:cohort_id>/overlap/", cohort_overlap.overlap_note, name="cohort-overlap"),
    path("exams/", exam_views.exam_list, name="exams"),
    path("exams/<int:exam_id>/", exam_views.exam_page, name="exam"),
    path("images/sort/", image_views.sorting_page, name="sort-images"),
    path("images/set-aside/", image_views.set_aside_page, name="set-aside"),
    path("images/flagged/", image_views.flagged_images, name="flagged-images"),
    path("images/<int:image_id>/<form>", image_views.exam_image, name="exam-image"),
]
urlpatterns = [
    path("", views.home, name="home"),
    path("datasets/", views.dataset_list, name="datasets"),
    path("datasets/<slug>/", include(in_dataset)),
]
