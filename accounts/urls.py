from django.urls import path

from accounts import sign_in_views, token_views, views
from accounts.single_sign_on import views as provider_views

urlpatterns = [
    path("sign-in/", sign_in_views.sign_in, name="sign-in"),
    path("sign-in/provider/", provider_views.begin, name="provider-sign-in"),
    path("sign-in/provider/return/", provider_views.come_back, name="provider-return"),
    path("sign-out/", sign_in_views.sign_out, name="sign-out"),
    path("password/", sign_in_views.own_sign_in, name="password"),
    path("tokens/", token_views.tokens_page, name="tokens"),
    path("join/<token>/", sign_in_views.join, name="join"),
    path("datasets/<slug>/people/", views.people, name="people"),
    path("datasets/<slug>/people/<int:user_id>/roles/", views.change_roles, name="change-roles"),
    path("datasets/<slug>/people/<int:user_id>/link/", views.new_link, name="new-link"),
    path("datasets/<slug>/people/<int:user_id>/remove/", views.remove_member, name="remove-member"),
]
