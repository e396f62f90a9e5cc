from typing import Any, NamedTuple

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts import invitations, members
from accounts.access import DatasetRequest, requires
from accounts.forms import FirstAdminForm, InviteForm, RolesForm
from accounts.models import Role, User
from accounts.permissions import MANAGE_PEOPLE
from accounts.repeated_forms import note_done
from common.refusal import Refusal


class MemberRow(NamedTuple):
    user: User
    roles: list[str]
    version: str
    may_link: bool


@login_not_required
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = invitations.find_invitation(token)
    data = request.POST or None
    form = SetPasswordForm(invitation.user, data) if invitation.user else FirstAdminForm(data)
    if form.is_valid():
        user = form.save(commit=False)
        invitations.accept(invitation, user)
        login(request, user)
        return redirect("home")
    return render(request, "accounts/join.html", {"form": form, "invited": invitation.user})


@requires(MANAGE_PEOPLE)
def people(request: DatasetRequest) -> HttpResponse:
    form = InviteForm(request.POST or None)
    if not form.is_valid():
        return _people_page(request, form=form)
    user = members.add_member(request.dataset, **form.cleaned_data, by=request.user)
    if members.gets_first_link(request.user, user):
        return _people_page_with_link(request, user)
    messages.success(request, f"{user} has an account already, and now has these roles.")
    if not user.is_active:
        messages.warning(request, "That account is closed. Only a site admin's link opens it.")
    return redirect("people", request.dataset.slug)


@require_POST
@requires(MANAGE_PEOPLE)
def change_roles(request: DatasetRequest, user_id: int) -> HttpResponse:
    user = _member(request, user_id)
    form = RolesForm(request.POST)
    if not form.is_valid():
        raise Refusal("Choose among admin, curator and reader.")
    members.set_roles(request.dataset, user, by=request.user, **form.cleaned_data)
    messages.success(request, f"Roles saved for {user}.")
    return redirect("people", request.dataset.slug)


@require_POST
@requires(MANAGE_PEOPLE)
def new_link(request: DatasetRequest, user_id: int) -> HttpResponse:
    return _people_page_with_link(request, _member(request, user_id))


@require_POST
@requires(MANAGE_PEOPLE)
def remove_member(request: DatasetRequest, user_id: int) -> HttpResponse:
    user = _member(request, user_id)
    members.remove_user(request.dataset, user, request.user)
    messages.success(request, f"{user} has been removed. Their tags and grades are kept.")
    return redirect("people", request.dataset.slug)


def _member(request: DatasetRequest, user_id: int) -> User:
    return get_object_or_404(members.members_of(request.dataset), pk=user_id)


def _people_page_with_link(request: DatasetRequest, user: User) -> HttpResponse:
    link = members.link_for(request.dataset, user, request.user, request.build_absolute_uri("/"))
    note_done(request, reverse("people", args=[request.dataset.slug]))
    return _people_page(request, form=InviteForm(), link=link, invited=user)


def _people_page(request: DatasetRequest, **context: Any) -> HttpResponse:
    roles: dict[User, list[str]] = {}
    for membership in request.dataset.memberships.select_related("user").order_by("user__username"):
        roles.setdefault(membership.user, []).append(membership.role)
    linkable = set(members.linkable_by(request.user))
    rows = [
        MemberRow(user, held, members.roles_version(held), user in linkable)
        for user, held in roles.items()
    ]
    return render(request, "accounts/people.html", {"rows": rows, "roles": Role.values, **context})
