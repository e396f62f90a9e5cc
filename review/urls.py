from django.urls import URLPattern, URLResolver, include, path

from review.views import design, reading, results


def outputs(prefix: str) -> list[URLPattern]:
    return [
        path("forest.svg", results.forest_plot, name=f"{prefix}-forest"),
        path("<table>.csv", results.table_csv, name=f"{prefix}-table"),
    ]


in_study: list[URLPattern | URLResolver] = [
    path("", design.study_page, name="study"),
    path("design/", design.design_study, name="edit-study"),
    path("questions/<int:question_id>/", design.question_page, name="question"),
    path("readers/", design.assign_reader, name="assign-reader"),
    path("readers/<int:assignment_id>/remove/", design.unassign_reader, name="unassign-reader"),
    path("open/", design.open_study, name="open-study"),
    path("close/", design.close_study, name="close-study"),
    path("delete/", design.delete_draft, name="delete-draft"),
    path("grades.csv", results.grades_csv, name="grades"),
    path("reference/", results.upload_reference, name="upload-reference"),
    path("adjudicate/", results.adjudicate, name="adjudicate"),
    path("compare/", results.compare_run, name="compare-run"),
    path("results/", results.study_results, name="study-results"),
    path("results/roc-<int:number>.svg", results.readers_on_roc, name="study-roc"),
    path("results/", include(outputs("study"))),
]
in_reading = [
    path("", reading.reading_page, name="read"),
    path("<int:position>/<view>/<form>", reading.case_image, name="case-image"),
    path("grade/", reading.save_grade, name="grade"),
    path("aid/", reading.reveal_aid, name="aid"),
    path("sign-off/", reading.sign_off, name="sign-off"),
]
in_dataset: list[URLPattern | URLResolver] = [
    path("studies/", design.study_list, name="studies"),
    path("studies/new/", design.design_study, name="new-study"),
    path("studies/<int:study_id>/", include(in_study)),
    path("reading/", reading.reading_list, name="reading"),
    path("reading/<int:study_id>/", include(in_reading)),
    path("agreement/", results.agreement_page, name="agreement"),
    path("agreement/", include(outputs("agreement"))),
    path("agreement/files/<int:job_id>/", results.file_results, name="file-results"),
    path("agreement/files/<int:job_id>/", include(outputs("file"))),
]
urlpatterns = [path("datasets/<slug>/", include(in_dataset))]
