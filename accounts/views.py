from typing import Any, NamedTuple

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts import invitations, members
from accounts.access import DatasetRequest, requires
from accounts.forms import InviteForm, RolesForm
from accounts.models import Membership, Role, User
from accounts.permissions import MANAGE_PEOPLE
from accounts.repeated_forms import note_done
from accounts.single_sign_on.group_roles import grants_in
from accounts.single_sign_on.identities import without_any_role
from common.refusal import Refusal

MOST_WAITING_SHOWN = 30


class MemberRow(NamedTuple):
    user: User
    roles: list[str]
    version: str
    may_link: bool
    group_roles: list[str]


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
    by_user: dict[User, list[Membership]] = {}
    memberships = request.dataset.memberships.select_related("user__identity")
    for membership in memberships.order_by("user__username"):
        by_user.setdefault(membership.user, []).append(membership)
    linkable = set(invitations.linkable_by(request.user))
    rows = []
    for user, own in by_user.items():
        held = [each.role for each in own]
        by_group = [each.role for each in own if each.by_group]
        rows.append(MemberRow(user, held, members.roles_version(held), user in linkable, by_group))
    context.update(
        rows=rows,
        roles=Role.values,
        grants=grants_in(request.dataset),
        waiting=without_any_role()[:MOST_WAITING_SHOWN],
    )
    return render(request, "accounts/people.html", context)
