from django.urls import URLPattern, URLResolver, include, path

from review import result_urls
from review.views import design, protocols, reading, references, running

in_study: list[URLPattern | URLResolver] = [
    path("", running.study_page, name="study"),
    path("design/", design.edit_study, name="edit-study"),
    path("questions/<int:question_id>/", design.question_page, name="question"),
    path("readers/", running.assign_reader, name="assign-reader"),
    path("readers/<int:assignment_id>/remove/", running.unassign_reader, name="unassign-reader"),
    path("open/", running.open_study, name="open-study"),
    path("close/", running.close_study, name="close-study"),
    path("protocol.json", protocols.protocol_json, name="study-protocol"),
    path("amend/", protocols.amend_study, name="amend-study"),
    path("marks.csv", running.marks_csv, name="study-marks"),
    path("delete/", running.delete_draft, name="delete-draft"),
    path("reference/", references.upload_reference, name="upload-reference"),
    path("reference/replaced.csv", references.replaced_csv, name="replaced-references"),
    path("adjudicate/", references.adjudicate, name="adjudicate"),
]
in_reading = [
    path("", reading.reading_page, name="read"),
    path("<int:position>/<view>/<form>", reading.case_image, name="case-image"),
    path("<int:position>/report/", reading.case_report, name="case-report"),
    path("grade/", reading.save_grade, name="grade"),
    path("aid/", reading.reveal_aid, name="aid"),
    path("sign-off/", reading.sign_off, name="sign-off"),
]
in_dataset: list[URLPattern | URLResolver] = [
    path("studies/", running.study_list, name="studies"),
    *result_urls.urlpatterns,
    path("studies/new/", design.new_study, name="new-study"),
    path("studies/<int:study_id>/", include(in_study)),
    path("reading/", reading.reading_list, name="reading"),
    path("reading/<int:study_id>/", include(in_reading)),
]
urlpatterns = [path("datasets/<slug>/", include(in_dataset))]
