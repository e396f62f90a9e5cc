from django.urls import path

from curation.suggestions import views

urlpatterns = [
    path("sources/", views.sources_page, name="sources"),
    path("sources/order/", views.order_sources, name="order-sources"),
    path("sources/classifier/train/", views.train_classifier, name="train-classifier"),
    path("sources/language-model/ask/", views.ask_language_model, name="ask-language-model"),
    path("sources/language-model/forget/", views.forget_faults, name="forget-faults"),
]
