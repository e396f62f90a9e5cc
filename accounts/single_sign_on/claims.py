"""Reading what the provider says of someone."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from accounts.single_sign_on.configuration import Provider
from common.refusal import Refusal

LONGEST_SUBJECT = 255  # OpenID Connect Core, section 2


@dataclass(frozen=True)
class Person:
    """What the provider says of someone. Only `issuer` and `subject` tell who they are."""

    issuer: str
    subject: str
    username: str
    name: str
    email: str
    groups: frozenset[str]


def person_in(claims: Mapping[str, Any], provider: Provider) -> Person:
    subject = claims["sub"]
    if not isinstance(subject, str) or not 0 < len(subject) <= LONGEST_SUBJECT:
        raise Refusal("The sign-in provider did not say who you are: its subject is unusable.")
    groups = claim_named(claims, provider.groups_claim)
    if not isinstance(groups, list):
        groups = [groups]
    return Person(
        issuer=provider.issuer,
        subject=subject,
        username=_text(claims.get("preferred_username")),
        name=_text(claims.get("name")),
        email=_text(claims.get("email")),
        groups=frozenset(group for group in groups if isinstance(group, str)),
    )


def claim_named(claims: Mapping[str, Any], name: str) -> Any:
    """A name with dots is tried whole, since some are addresses, and then as a path."""
    if name in claims:
        return claims[name]
    outer, _, rest = name.partition(".")
    inner = claims.get(outer)
    return claim_named(inner, rest) if isinstance(inner, Mapping) else None


def _text(value: object) -> str:
    return value.replace("\0", "")[:140] if isinstance(value, str) else ""
