"""Giving and taking roles."""

from collections.abc import Collection

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet

from accounts.audit import audit
from accounts.invitations import issue_link, may_issue_link
from accounts.models import Dataset, Membership, Role, User
from accounts.single_sign_on.group_roles import grants_in
from common.refusal import Refusal
from common.stale_forms import require_unchanged, version_of


@transaction.atomic
def add_member(dataset: Dataset, username: str, roles: Collection[str], by: User | None) -> User:
    """Add roles to the named account. A new account has no password until its link is used."""
    user = User.objects.filter(username__iexact=username).first()
    user = user or User.objects.create_user(username)
    set_roles(dataset, user, _locked_roles(dataset, user) | set(roles), by)
    return user


@transaction.atomic
def set_roles(
    dataset: Dataset, user: User, roles: Collection[str], by: User | None, seen: str = ""
) -> None:
    held = _locked_roles(dataset, user)
    if held == set(roles):
        return
    require_unchanged(seen, roles_version(held), f"What {user} may do")
    if user == by and not user.is_superuser and Role.ADMIN not in roles:
        raise Refusal("You cannot take away your own admin role. Ask another admin.")
    taken = user.memberships.filter(dataset=dataset).exclude(role__in=roles)
    given_by_groups = [grant.role for grant in grants_in(dataset)]
    if kept := taken.filter(by_group=True, role__in=given_by_groups).first():
        raise Refusal(
            f"{user} is a {kept.role} through a group in your hospital's directory, and would be "
            "one again at their next sign-in. Ask for them to be taken out of that group."
        )
    taken.delete()
    for role in roles:
        Membership.objects.get_or_create(dataset=dataset, user=user, role=role)
    audit(by, dataset, "roles set", member=user.pk, roles=sorted(roles), before=sorted(held))


def roles_version(roles: Collection[str]) -> str:
    return version_of(sorted(roles))


def _locked_roles(dataset: Dataset, user: User) -> set[str]:
    User.objects.select_for_update(no_key=True).get(pk=user.pk)
    return set(user.memberships.filter(dataset=dataset).values_list("role", flat=True))


def members_of(dataset: Dataset) -> QuerySet[User]:
    return User.objects.filter(memberships__dataset=dataset).distinct()


@transaction.atomic
def remove_user(dataset: Dataset, user: User, by: User) -> None:
    """Take their roles here. With none left anywhere, the account is closed. Their work stays."""
    if user == by:
        raise Refusal("You cannot remove yourself. Ask another admin.")
    set_roles(dataset, user, [], by)
    # An account at the provider is the hospital's to close, and a group may give it a role again.
    if not (user.is_superuser or user.has_identity or user.memberships.exists()):
        # A changed password also ends their sessions.
        user.set_unusable_password()
        user.is_active = False
        user.save()
        user.tokens.all().delete()
        user.invitations.all().delete()
        audit(by, dataset, "account closed", member=user.pk)


def gets_first_link(admin: User, user: User) -> bool:
    return user.is_invited and may_issue_link(admin, user)


@transaction.atomic
def link_for(dataset: Dataset, user: User, by: User, site_url: str) -> str:
    if not may_issue_link(by, user):
        raise PermissionDenied("Only a site admin can make a new link for this account.")
    audit(by, dataset, "link issued", member=user.pk)
    return issue_link(user, site_url, by)
