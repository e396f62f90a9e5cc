"""The code flow with PKCE. Authlib checks state, signature, issuer, audience, expiry and nonce."""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client.errors import InvalidIDTokenError, MismatchingStateError
from authlib.integrations.django_client import OAuth
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from accounts.single_sign_on.claims import Person, claim_named, person_in
from accounts.single_sign_on.configuration import Provider
from common.refusal import Refusal

TIMEOUT_SECONDS = 10
CLOCK_LEEWAY_SECONDS = 60
NOT_BEGUN_HERE = "That sign-in was not begun in this browser, or is too old. Try again."


@dataclass(frozen=True)
class Errand:
    """Why someone was sent to the provider. It waits in their session."""

    next: str = ""
    invitation_id: int | None = None
    account_id: int | None = None  # their own, to be connected


def address_of_sign_in(
    request: HttpRequest, provider: Provider, errand: Errand, ask_again: bool
) -> str:
    """With `ask_again`, the provider must not go by whoever it last saw in this browser."""
    client = _client(provider)
    site = settings.READROOM_URL or request.build_absolute_uri("/").rstrip("/")
    back = site + reverse("provider-return")
    options = {"prompt": "login"} if ask_again else {}
    with _explained():
        begun = client.create_authorization_url(back, **options)
    client.save_authorize_data(request, redirect_uri=back, errand=asdict(errand), **begun)
    return begun["url"]


def finish_sign_in(request: HttpRequest, provider: Provider) -> tuple[Person, Errand]:
    client = _client(provider)
    begun = client.framework.get_state_data(request.session, request.GET.get("state"))
    if not begun:
        raise Refusal(NOT_BEGUN_HERE)
    with _explained():
        token = client.authorize_access_token(request, leeway=CLOCK_LEEWAY_SECONDS)
        claims = token.get("userinfo")
        if not claims:
            raise Refusal("The sign-in provider did not say who you are: it sent no ID token.")
        # Many providers keep names and groups out of the ID token.
        lacks_groups = provider.grants and claim_named(claims, provider.groups_claim) is None
        lacks_name = "preferred_username" not in claims
        if (lacks_groups or lacks_name) and "userinfo_endpoint" in client.server_metadata:
            claims = {**client.userinfo(token=token), **claims}
    return person_in(claims, provider), Errand(**begun["errand"])


def check_connection(provider: Provider) -> None:
    client = _client(provider)
    with _explained():
        client.fetch_jwk_set(force=True)


@functools.cache
def _client(provider: Provider) -> Any:
    return OAuth().register(
        "provider",
        client_id=provider.client_id,
        client_secret=provider.client_secret,
        issuer=provider.issuer,
        server_metadata_url=f"{provider.issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": provider.scopes,
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_SECONDS,
            "verify": provider.ca_file or True,
        },
    )


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except MismatchingStateError:
        raise Refusal(NOT_BEGUN_HERE) from None
    except InvalidIDTokenError as error:
        raise Refusal(
            f"The sign-in provider's answer was refused ({error}). Try again. If it happens "
            "again, whoever runs this site should check its client id and its clock."
        ) from None
    except AuthlibBaseError as error:
        raise Refusal(f"The sign-in provider did not sign you in ({str(error)[:300]}).") from None
    except requests.exceptions.SSLError:
        raise Refusal(
            "The sign-in provider's certificate is not trusted. Whoever runs this site can name "
            "its authority in READROOM_OIDC_CA_FILE."
        ) from None
    except requests.RequestException:
        raise Refusal(
            "The sign-in provider cannot be reached, or did not answer as one. Try again, or ask "
            "whoever runs this site to check READROOM_OIDC_ISSUER and the client's secret."
        ) from None
