"""A limit on guesses at one account's password, counted from the audit log.

It goes by name and not by address, since behind a proxy everyone has the same one.
"""

from datetime import timedelta

from django.utils import timezone
from django.utils.crypto import salted_hmac

from accounts.models import AuditEvent, User
from common.refusal import Refusal

ATTEMPTS, MINUTES = 5, 10
FAILED = "sign-in failed"


def begin_attempt(username: str) -> AuditEvent:
    """It counts as failed from the start, so that guesses sent together are counted too."""
    # Hashed, since people type passwords there by mistake.
    name = salted_hmac("sign-in", username.casefold(), algorithm="sha256").hexdigest()[:16]
    user = User.objects.filter(username=username).first()
    attempt = AuditEvent.objects.create(user=user, action=FAILED, details={"name": name})
    since = timezone.now() - timedelta(minutes=MINUTES)
    recent = AuditEvent.objects.filter(created_at__gt=since, action=FAILED, details__name=name)
    if recent.count() > ATTEMPTS:
        attempt.delete()
        raise Refusal(f"Too many wrong passwords for this name. Try again in {MINUTES} minutes.")
    return attempt


def succeed(attempt: AuditEvent, user: User) -> None:
    AuditEvent.objects.filter(pk=attempt.pk).update(user=user, action="signed in", details={})
