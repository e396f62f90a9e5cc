from django.urls import path

from readroom.doctor import views

urlpatterns = [
    path("doctor/", views.doctor_page, name="doctor"),
    path("doctor/features/", views.cached_features, name="cached-features"),
]
