import time

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET

from accounts import invitations
from accounts.backends import WITHOUT_PASSWORD
from accounts.models import User
from accounts.sign_in_required import ENDS_AT
from accounts.single_sign_on import identities, protocol
from accounts.single_sign_on.claims import Person
from accounts.single_sign_on.configuration import require_provider
from accounts.single_sign_on.protocol import Errand
from common.refusal import Refusal

SIGNED_OUT = "signed_out"  # a key of the session


@require_GET
@login_not_required
def begin(request: HttpRequest) -> HttpResponse:
    wanted = request.GET.get("next", "")
    is_safe = url_has_allowed_host_and_scheme(wanted, {request.get_host()}, request.is_secure())
    errand = Errand(next=wanted if is_safe else "")
    # Reading rooms share computers, and the provider still knows whoever has just signed out.
    ask_again = request.session.get(SIGNED_OUT, False)
    try:
        return redirect(protocol.address_of_sign_in(request, require_provider(), errand, ask_again))
    except Refusal as refusal:
        return _back_to_sign_in(request, refusal)


def send_to_provider(request: HttpRequest, errand: Errand) -> HttpResponse:
    """The answer to a form. It is a page, since our security policy lets no form lead elsewhere."""
    address = protocol.address_of_sign_in(request, require_provider(), errand, ask_again=True)
    response = render(request, "accounts/to_provider.html", {"address": address})
    response["Refresh"] = f"0; url={address}"
    return response


@require_GET
@login_not_required
def come_back(request: HttpRequest) -> HttpResponse:
    try:
        provider = require_provider()
        person, errand = protocol.finish_sign_in(request, provider)
        with transaction.atomic():
            user = _account_for(request, person, errand)
            is_new = user.last_login is None and not errand.invitation_id
            identities.confirm(user, person, provider)
    except Refusal as refusal:
        return _back_to_sign_in(request, refusal)

    login(request, user, WITHOUT_PASSWORD)
    request.session[ENDS_AT] = time.time() + provider.session_length.total_seconds()
    if errand.account_id:
        messages.success(request, f"From now on you sign in with {provider.name}.")
    if is_new and user.username != identities.wanted_username(person):
        messages.warning(
            request,
            f"You are {user} here, because another account has your name. If that one is yours, "
            "sign out before you do any work. Then use your admin's link, or sign in with its "
            f"password and connect it to {provider.name}.",
        )
    return HttpResponseRedirect(errand.next or reverse("home"))


def _account_for(request: HttpRequest, person: Person, errand: Errand) -> User:
    if errand.invitation_id:
        return invitations.accept_as_person(errand.invitation_id, person)
    if not errand.account_id:
        return identities.account_of(person)
    if request.user.pk != errand.account_id:
        raise Refusal("You were signed out meanwhile, so your account was not connected.")
    user = User.objects.get(pk=errand.account_id)
    identities.tie(user, person)
    return user


def _back_to_sign_in(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    messages.error(request, str(refusal))
    return redirect("sign-in")
