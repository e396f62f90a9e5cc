from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from accounts.models import User
from accounts.tokens import owner_of
from common.refusal import Refusal


class BearerToken(TokenAuthentication):
    """Cookies do not count here, so another site's page cannot act for a signed-in user."""

    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        try:
            user = owner_of(key)
        except Refusal as refusal:
            raise AuthenticationFailed(str(refusal)) from None
        if user is None:
            raise AuthenticationFailed("This token does not exist, or has been revoked.")
        return user, None


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerToken
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
