from django.urls import include, path

from validation.scores import views

in_models = [
    path("", views.model_list, name="models"),
    path("upload/", views.upload_scores, name="upload-scores"),
    path("uploads/<int:scores_id>/", views.import_page, name="score-import"),
    path("uploads/<int:scores_id>/discard/", views.discard_scores, name="discard-scores"),
    path("<int:model_id>/", views.model_page, name="model"),
    path("<int:model_id>/edit/", views.edit_model, name="edit-model"),
    path("<int:model_id>/delete/", views.delete_model, name="delete-model"),
    path("<int:model_id>/rejected.csv", views.rejected_csv, name="rejected-scores"),
    path("<int:model_id>/unscored.csv", views.unscored_csv, name="unscored-exams"),
]
urlpatterns = [path("datasets/<slug>/models/", include(in_models))]
