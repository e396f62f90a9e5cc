from django.urls import include, path

from catalog import exam_views, views

in_dataset = [
    path("", views.dataset_home, name="dataset"),
    path("imports/", views.imports, name="imports"),
    path("imports/<int:import_id>/", views.import_page, name="import"),
    path("exams/", exam_views.exam_list, name="exams"),
    path("exams/<int:exam_id>/", exam_views.exam_page, name="exam"),
    path("images/<int:image_id>/<form>", exam_views.exam_image, name="exam-image"),
]
urlpatterns = [
    path("", views.home, name="home"),
    path("datasets/", views.dataset_list, name="datasets"),
    path("datasets/<slug>/", include(in_dataset)),
]
