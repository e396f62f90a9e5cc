from django.urls import path

from jobs import views

urlpatterns = [
    path("health/", views.health, name="health"),
    path("datasets/<slug>/jobs/", views.job_list, name="jobs"),
    path("datasets/<slug>/jobs/<int:job_id>/", views.job_page, name="job"),
    path("datasets/<slug>/jobs/<int:job_id>/status/", views.job_status, name="job-status"),
    path("datasets/<slug>/jobs/<int:job_id>/cancel/", views.cancel_job, name="cancel-job"),
    path("datasets/<slug>/jobs/<int:job_id>/retry/", views.retry_job, name="retry-job"),
]
