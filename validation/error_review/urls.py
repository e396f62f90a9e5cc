from django.urls import include, path

from validation.error_review import views, walk_views

of_validation = [
    path("errors/<str:key>/", views.finding_review, name="error-review"),
    path("errors/<str:key>/<str:cell>/", walk_views.walk_cell, name="review-errors"),
    path("error-marks/", walk_views.mark, name="mark-error"),
    path("error-marks.csv", views.marks_csv, name="error-marks"),
]
of_run = [
    path("review/", views.suspect_review, name="suspect-review"),
    path("review/viewer/", walk_views.walk_suspects, name="review-suspects"),
    path("marks/", walk_views.mark, name="mark-suspect"),
    path("marks.csv", views.marks_csv, name="suspect-marks"),
]
of_exam = [
    path("", walk_views.exam_card, name="reviewed-exam"),
    path("<str:view>/<str:form>", walk_views.exam_image, name="reviewed-image"),
]
urlpatterns = [
    path("datasets/<slug>/validations/<int:validation_id>/", include(of_validation)),
    path("datasets/<slug>/runs/<int:run_id>/suspects/", include(of_run)),
    path("datasets/<slug>/error-review/exams/<int:exam_id>/", include(of_exam)),
]
