from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.urls import path

from accounts import token_views, views
from accounts.forms import SignInForm

sign_in = auth.LoginView.as_view(template_name="accounts/sign_in.html", form_class=SignInForm)
password = auth.PasswordChangeView.as_view(template_name="accounts/password.html", success_url="/")

urlpatterns = [
    path("sign-in/", sign_in, name="sign-in"),
    path("sign-out/", login_not_required(auth.LogoutView.as_view()), name="sign-out"),
    path("password/", password, name="password"),
    path("tokens/", token_views.tokens_page, name="tokens"),
    path("join/<token>/", views.join, name="join"),
    path("datasets/<slug>/people/", views.people, name="people"),
    path("datasets/<slug>/people/<int:user_id>/roles/", views.change_roles, name="change-roles"),
    path("datasets/<slug>/people/<int:user_id>/link/", views.new_link, name="new-link"),
    path("datasets/<slug>/people/<int:user_id>/remove/", views.remove_member, name="remove-member"),
]
