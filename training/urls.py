from django.urls import include, path

from training import refit_views, result_views, views

in_dataset = [
    path("", views.dashboard, name="runs"),
    path("<int:run_id>/", views.run_page, name="run"),
    path("<int:run_id>/delete/", views.delete_run, name="delete-run"),
    path("<int:run_id>/refit/", refit_views.refit, name="refit-run"),
    path("refits/<int:job_id>/", refit_views.refitting, name="refitting"),
    path("<int:run_id>/changes/", refit_views.changes_page, name="run-changes"),
    path("<int:run_id>/changes.svg", refit_views.changes_chart, name="changes-chart"),
    path("<int:run_id>/aucs.svg", views.run_aucs, name="run-aucs"),
    path("<int:run_id>/curves.svg", views.run_curves, name="run-curves"),
    path("<int:run_id>/model.zip", result_views.download_model, name="download-run"),
    path("<int:run_id>/findings/<int:column>/", views.finding_page, name="run-finding"),
    path("<int:run_id>/exams/<int:exam_id>/", result_views.heat_page, name="heat-maps"),
    path("<int:run_id>/compare.svg", result_views.comparison_chart, name="comparison-chart"),
    path("<int:run_id>/findings/<int:column>.svg", views.finding_curves, name="finding-curves"),
    path("<int:run_id>/compare/", result_views.compare, name="compare-runs"),
    path("<int:run_id>/suspects/", result_views.suspects, name="suspects"),
    path("<int:run_id>/score/", result_views.score_upload, name="score"),
    path("<int:run_id>/score/<int:job_id>.csv", result_views.predictions_csv, name="predictions"),
]
urlpatterns = [path("datasets/<slug>/runs/", include(in_dataset))]
