from datetime import timedelta

from django.test import Client
from django.utils import timezone

from accounts.models import AuditEvent


def test_guessing_a_password_is_throttled_by_name_until_time_has_passed(curator):
    curator.set_password("the right password")
    curator.save()

    def signs_in(password, name="TAGGER"):
        return (
            Client().post("/sign-in/", {"username": name, "password": password}).status_code == 302
        )

    assert [signs_in(guess) for guess in ("a", "b", "c", "d", "the right password")][-1]
    assert not signs_in("e")
    assert not signs_in("the right password", "tagger")
    AuditEvent.objects.update(created_at=timezone.now() - timedelta(minutes=11))
    assert signs_in("the right password")
