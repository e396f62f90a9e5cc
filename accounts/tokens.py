"""Personal API tokens."""

import hashlib
import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from accounts.audit import audit
from accounts.models import Token, User
from common.refusal import Refusal

# Writing on every call would make each read wait for SQLite's one writer.
LAST_USE_PRECISION = timedelta(minutes=5)
# Only a sign-in tells that the provider still knows someone, and which groups they are in.
DAYS_WITHOUT_SIGN_IN = 7


def hash_of(secret: str) -> str:
    """Unsalted and quick, which is enough for 256 random bits."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


@transaction.atomic
def issue_token(user: User, name: str) -> str:
    secret = f"readroom_{secrets.token_urlsafe(32)}"
    token = user.tokens.create(name=name, secret_hash=hash_of(secret))
    audit(user, None, "token issued", token=token.pk)
    return secret


@transaction.atomic
def revoke_token(token: Token) -> None:
    audit(token.user, None, "token revoked", token=token.pk)
    token.delete()


def owner_of(secret: str) -> User | None:
    tokens = Token.objects.filter(secret_hash=hash_of(secret), user__is_active=True)
    token = tokens.select_related("user__identity").first()
    if token is None:
        return None
    now = timezone.now()
    too_old = now - timedelta(days=DAYS_WITHOUT_SIGN_IN)
    if token.user.has_identity and token.user.identity.confirmed_at < too_old:
        raise Refusal(
            f"This token's owner has not signed in for {DAYS_WITHOUT_SIGN_IN} days. "
            "It works again once they have."
        )
    if token.last_used_at is None or now - token.last_used_at > LAST_USE_PRECISION:
        Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token.user
