"""The addresses of results and plans, under a dataset's."""

from django.urls import URLPattern, URLResolver, include, path

from review.rating_tables import IMRMC, MRMCAOV
from review.views import files, plans, results

in_study = [
    path("grades.csv", results.grades_csv, name="grades"),
    path("compare/", results.compare_run, name="compare-run"),
    path("results/", results.study_results, name="study-results"),
    path("results/roc-<int:number>.svg", results.readers_on_roc, name="study-roc"),
    path("results/forest.svg", results.study_forest, name="study-forest"),
    path("results/endpoints.svg", results.endpoints_chart, name="study-endpoints"),
    path("results/endpoint-<int:number>.svg", results.endpoint_chart, name="study-endpoint"),
    path(
        f"results/<int:number>/{MRMCAOV}", results.ratings_file, {"kind": MRMCAOV}, "study-mrmcaov"
    ),
    path(f"results/<int:number>/{IMRMC}", results.ratings_file, {"kind": IMRMC}, "study-imrmc"),
    path("results/report.zip", results.report_file, name="study-report"),
    path("results/<table>.csv", results.study_table, name="study-table"),
]
in_file = [
    path("", files.file_results, name="file-results"),
    path("forest.svg", files.file_forest, name="file-forest"),
    path("power.svg", files.file_power, name="file-power"),
    path("comparison.svg", files.file_comparison, name="file-comparison"),
    path("<table>.csv", files.file_table, name="file-table"),
]
urlpatterns: list[URLPattern | URLResolver] = [
    path("studies/<int:study_id>/", include(in_study)),
    path("studies/plan/", plans.power_page, name="plan"),
    path("studies/plan/power.svg", plans.power_chart, name="plan-power"),
    path("studies/plan/agreement/", plans.width_page, name="plan-agreement"),
    path("studies/plan/agreement/width.svg", plans.width_chart, name="plan-width"),
    path("agreement/", results.agreement_page, name="agreement"),
    path("agreement/forest.svg", results.agreement_forest, name="agreement-forest"),
    path("agreement/<table>.csv", results.agreement_table, name="agreement-table"),
    path("agreement/files/<int:job_id>/", include(in_file)),
]
