from typing import Any

from django.contrib.auth.backends import ModelBackend

WITH_PASSWORD = "django.contrib.auth.backends.ModelBackend"
WITHOUT_PASSWORD = "accounts.backends.WithoutPassword"


class WithoutPassword(ModelBackend):
    """For sessions that began at the sign-in provider, or with a link from the command line."""

    def authenticate(self, *args: Any, **kwargs: Any) -> None:
        return None
