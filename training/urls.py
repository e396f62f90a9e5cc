from django.urls import include, path

from training import views

in_dataset = [
    path("", views.dashboard, name="runs"),
    path("<int:run_id>/", views.run_page, name="run"),
    path("<int:run_id>/curves.svg", views.run_curves, name="run-curves"),
    path("<int:run_id>/findings/<int:column>.svg", views.finding_curves, name="finding-curves"),
]
urlpatterns = [path("datasets/<slug>/runs/", include(in_dataset))]
