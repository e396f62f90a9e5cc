"""One-time links. Only a hash of each is stored, so a link is shown once."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from accounts.audit import audit
from accounts.models import Invitation, User
from accounts.tokens import hash_of
from common.refusal import Refusal

LIFETIME = timedelta(days=7)


@transaction.atomic
def issue_link(user: User | None, site_url: str) -> str:
    """A new link for `user`, or for the first admin. It replaces any earlier one."""
    token = secrets.token_urlsafe(32)
    Invitation.objects.filter(user=user).delete()
    Invitation.objects.create(
        token_hash=hash_of(token), user=user, expires_at=timezone.now() + LIFETIME
    )
    return (settings.READROOM_URL or site_url.rstrip("/")) + reverse("join", args=[token])


def site_has_admin() -> bool:
    return User.objects.filter(is_superuser=True).exists()


def find_invitation(token: str) -> Invitation:
    valid = Invitation.objects.filter(token_hash=hash_of(token), expires_at__gt=timezone.now())
    invitation = valid.first()
    if invitation is None or (invitation.user is None and site_has_admin()):
        raise Refusal(
            "This link has been used or has expired. If you have set your password, sign in. "
            "If not, ask your admin for a new link."
        )
    return invitation


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """Save `user`, whose password has just been set, and use up the link."""
    deleted, _ = Invitation.objects.filter(pk=invitation.pk).delete()
    if not deleted:
        raise Refusal("This link has just been used. If that was you, sign in.")
    if invitation.user is None:
        user.is_superuser = True
    user.is_active = True
    user.save()
    user.tokens.all().delete()  # A new link is how a stolen account is taken back.
    audit(user, None, "invitation accepted")
