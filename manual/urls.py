from django.urls import path

from manual import views

urlpatterns = [
    path("manual/", views.page, name="manual"),
    path("manual/search/", views.results, name="manual-search"),
    path("manual/files/<path:name>", views.picture, name="manual-picture"),
    path("manual/<slug:name>/", views.page, name="manual-page"),
]
