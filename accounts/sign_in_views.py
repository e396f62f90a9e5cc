"""The ways in and out: a password, a one-time link, or the provider."""

from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from accounts import invitations
from accounts.access import SignedInRequest
from accounts.backends import WITH_PASSWORD, WITHOUT_PASSWORD
from accounts.forms import FirstAdminForm, OwnPasswordForm, SignInForm
from accounts.single_sign_on.configuration import configured_provider
from accounts.single_sign_on.protocol import Errand
from accounts.single_sign_on.views import SIGNED_OUT, send_to_provider

_sign_out = auth.LogoutView.as_view()


def _ways_in() -> dict[str, Any]:
    return {"provider": configured_provider(), "takes_passwords": settings.READROOM_PASSWORDS}


@login_not_required
def sign_in(request: HttpRequest) -> HttpResponseBase:
    return auth.LoginView.as_view(
        template_name="accounts/sign_in.html", form_class=SignInForm, extra_context=_ways_in()
    )(request)


@login_not_required
def sign_out(request: HttpRequest) -> HttpResponseBase:
    response = _sign_out(request)
    if request.method == "POST" and configured_provider():
        request.session[SIGNED_OUT] = True
    return response


@login_not_required
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = invitations.find_invitation(token)
    if invitation.only_signs_in and request.method == "POST":
        invitations.accept_for_one_session(invitation)
        login(request, invitation.user, WITHOUT_PASSWORD)
        return redirect("home")
    if "provider" in request.POST:
        return send_to_provider(request, Errand(invitation_id=invitation.pk))

    data = request.POST or None
    form = SetPasswordForm(invitation.user, data) if invitation.user else FirstAdminForm(data)
    if settings.READROOM_PASSWORDS and form.is_valid():
        user = form.save(commit=False)
        invitations.accept(invitation, user)
        login(request, user, WITH_PASSWORD)
        return redirect("home")
    context = {"form": form, "invitation": invitation, "invited": invitation.user, **_ways_in()}
    return render(request, "accounts/join.html", context)


def own_sign_in(request: SignedInRequest) -> HttpResponseBase:
    """Where people change their password, or connect their account to the provider."""
    user = request.user
    has_password = settings.READROOM_PASSWORDS and user.has_usable_password()
    is_connecting = "connect" in request.POST
    # Otherwise, whoever finds a computer signed in could take the account for good.
    own_password = OwnPasswordForm(user, request.POST if is_connecting else None)
    if is_connecting and not user.has_identity and (not has_password or own_password.is_valid()):
        return send_to_provider(request, Errand(account_id=user.pk))

    context = {"has_password": has_password, "own_password": own_password, **_ways_in()}
    if is_connecting or not has_password:
        context["form"] = PasswordChangeForm(user)
        return render(request, "accounts/password.html", context)
    return auth.PasswordChangeView.as_view(
        template_name="accounts/password.html", success_url="/", extra_context=context
    )(request)
