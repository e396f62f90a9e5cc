"""One-time links. Only a hash of each is stored, so a link is shown once."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from accounts.audit import audit
from accounts.models import Identity, Invitation, Membership, Role, User
from accounts.single_sign_on import identities
from accounts.single_sign_on.claims import Person
from accounts.tokens import hash_of
from common.refusal import Refusal

LIFETIME = timedelta(days=7)
SIGN_IN_LINK_MINUTES = 15


@transaction.atomic
def issue_link(
    user: User | None, site_url: str, by: User | None = None, only_signs_in: bool = False
) -> str:
    """A new link for `user`, or for the first admin. It replaces any earlier one."""
    token = secrets.token_urlsafe(32)
    lifetime = timedelta(minutes=SIGN_IN_LINK_MINUTES) if only_signs_in else LIFETIME
    Invitation.objects.filter(user=user).delete()
    Invitation.objects.create(
        token_hash=hash_of(token),
        user=user,
        expires_at=timezone.now() + lifetime,
        issued_by=by,
        only_signs_in=only_signs_in,
    )
    return (settings.READROOM_URL or site_url.rstrip("/")) + reverse("join", args=[token])


def site_has_admin() -> bool:
    return User.objects.filter(is_superuser=True).exists()


def may_issue_link(admin: User, user: User) -> bool:
    return linkable_by(admin).filter(pk=user.pk).exists()


def linkable_by(admin: User) -> QuerySet[User]:
    """A link hands over the whole account, so it must not reach past the admin's own datasets."""
    others = User.objects.filter(is_simulated=False).exclude(pk=admin.pk)
    if admin.is_superuser:
        return others
    own = admin.memberships.filter(role=Role.ADMIN).values("dataset")
    elsewhere = Membership.objects.exclude(dataset__in=own).values("user")
    invited = others.filter(
        password__startswith=UNUSABLE_PASSWORD_PREFIX, identity=None, is_superuser=False
    )
    # A closed account still owns its work, wherever that is.
    return invited.filter(is_active=True).exclude(pk__in=elsewhere)


def find_invitation(token: str) -> Invitation:
    return _still_valid(Q(token_hash=hash_of(token)))


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """Save `user`, whose password has just been set, and use up the link."""
    _use_up(invitation)
    _hand_over(invitation, user)
    # The account is now the password's, so nobody else may keep a way in through the provider.
    if identity := Identity.objects.filter(user=user).first():
        identities.untie(identity)


@transaction.atomic
def accept_as_person(invitation_id: int, person: Person) -> User:
    invitation = _still_valid(Q(pk=invitation_id))
    _use_up(invitation)
    user = invitation.user or identities.account_of(person)
    identities.tie(user, person)
    _hand_over(invitation, user)
    return user


@transaction.atomic
def accept_for_one_session(invitation: Invitation) -> None:
    _use_up(invitation)
    audit(invitation.user, None, "signed in", through="command line")


def _still_valid(which: Q) -> Invitation:
    invitation = Invitation.objects.filter(which, expires_at__gt=timezone.now()).first()
    if invitation is None or (invitation.user is None and site_has_admin()):
        raise Refusal(
            "This link has been used or has expired. If you have used it, sign in. "
            "If not, ask your admin for a new link."
        )
    # The account may have gained a role elsewhere since, or the admin may have lost theirs.
    admin, user = invitation.issued_by, invitation.user
    if admin and user and not may_issue_link(admin, user):
        raise Refusal(
            "This link no longer works, because the account has roles that whoever made the "
            "link does not manage. Ask a site admin for a new link."
        )
    return invitation


def _use_up(invitation: Invitation) -> None:
    deleted, _ = Invitation.objects.filter(pk=invitation.pk).delete()
    if not deleted:
        raise Refusal("This link has just been used. If that was you, sign in.")


def _hand_over(invitation: Invitation, user: User) -> None:
    if invitation.user is None:
        user.is_superuser = True
    user.is_active = True
    user.save()
    user.tokens.all().delete()  # A new link is how a stolen account is taken back.
    audit(user, None, "invitation accepted")
