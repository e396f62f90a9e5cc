"""The provider that whoever runs the site has set: docs/sign-in.md."""

from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from pydantic import TypeAdapter, ValidationError

from accounts.datasets import slug_for
from accounts.models import Role
from common.refusal import Refusal

SITE_ADMIN = "site-admin"
LOOPBACK = ("localhost", "127.0.0.1", "::1")
DEFAULTS = {
    "ISSUER": "",
    "CLIENT_ID": "",
    "CLIENT_SECRET": "",
    "CA_FILE": "",
    "NAME": "your hospital account",
    "SCOPES": "openid profile email",
    "GROUPS_CLAIM": "groups",
    "ROLES": "{}",
    "SESSION_HOURS": "12",
}


class Grant(NamedTuple):
    group: str
    dataset: str  # a slug; empty for a site admin
    role: str


@dataclass(frozen=True)
class Provider:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    ca_file: str
    name: str
    scopes: str
    groups_claim: str
    grants: tuple[Grant, ...]
    session_length: timedelta


def configured_provider() -> Provider | None:
    if unknown := sorted(settings.READROOM_OIDC.keys() - DEFAULTS.keys()):
        raise Refusal(
            f"READROOM_OIDC_{unknown[0]} is no setting. After READROOM_OIDC_ comes one of: "
            f"{', '.join(DEFAULTS)}."
        )
    given = DEFAULTS | settings.READROOM_OIDC
    if not given["ISSUER"]:
        if given["CLIENT_ID"] or not settings.READROOM_PASSWORDS:
            raise Refusal("Set READROOM_OIDC_ISSUER to the address of your sign-in provider.")
        return None
    for name in ("CLIENT_ID", "CLIENT_SECRET"):
        if not given[name]:
            raise Refusal(f"Set READROOM_OIDC_{name} to what your sign-in provider gave Readroom.")
    if given["CA_FILE"] and not Path(given["CA_FILE"]).is_file():
        raise Refusal("READROOM_OIDC_CA_FILE names no file.")
    return Provider(
        issuer=_checked_issuer(given["ISSUER"]),
        client_id=given["CLIENT_ID"],
        client_secret=given["CLIENT_SECRET"],
        ca_file=given["CA_FILE"],
        name=given["NAME"],
        scopes=" ".join(dict.fromkeys(["openid", *given["SCOPES"].replace(",", " ").split()])),
        groups_claim=given["GROUPS_CLAIM"],
        grants=_grants(given["ROLES"]),
        session_length=_session_length(given["SESSION_HOURS"]),
    )


def require_provider() -> Provider:
    provider = configured_provider()
    if provider is None:
        raise Refusal("This site has no sign-in provider. Sign in with your password.")
    return provider


def _checked_issuer(issuer: str) -> str:
    address = urlsplit(issuer)
    if address.scheme == "https" or (address.scheme == "http" and address.hostname in LOOPBACK):
        return issuer
    raise Refusal("READROOM_OIDC_ISSUER must begin with https://.")


def _grants(text: str) -> tuple[Grant, ...]:
    try:
        by_group: dict[str, str | list[str]] = TypeAdapter(
            dict[str, str | list[str]]
        ).validate_json(text)
    except ValidationError:
        raise Refusal(
            'READROOM_OIDC_ROLES must be JSON, such as {"radiologists": ["ward:reader"]}.'
        ) from None
    grants = []
    for group, roles in by_group.items():
        for role in [roles] if isinstance(roles, str) else roles:
            grants.append(_grant(group, role))
    return tuple(grants)


def _grant(group: str, text: str) -> Grant:
    dataset, _, role = text.lower().rpartition(":")
    role = role.strip()
    if not dataset and role == SITE_ADMIN:
        return Grant(group, "", SITE_ADMIN)
    if dataset and role in Role.values:
        return Grant(group, slug_for(dataset), role)
    raise Refusal(
        f"READROOM_OIDC_ROLES gives {text!r}, which is no role. Write {SITE_ADMIN}, or a "
        f"dataset's name, a colon and one of: {', '.join(Role.values)}."
    )


def _session_length(hours: str) -> timedelta:
    try:
        length = timedelta(hours=float(hours))
    except (ValueError, OverflowError):
        length = timedelta()
    if not timedelta() < length <= timedelta(seconds=settings.SESSION_COOKIE_AGE):
        raise Refusal("READROOM_OIDC_SESSION_HOURS must be a number above 0, and 168 at most.")
    return length
