"""Roles that come and go with the provider's groups."""

from collections.abc import Collection

from accounts.audit import audit
from accounts.models import Dataset, Identity, User
from accounts.single_sign_on.configuration import SITE_ADMIN, Grant, configured_provider


def follow_groups(identity: Identity, groups: Collection[str], grants: Collection[Grant]) -> None:
    """Call it with the account's row locked, and save the identity afterwards."""
    user = identity.user
    folded = {group.casefold() for group in groups}  # Directories ignore the case of a name.
    grants = [grant for grant in grants if grant.group.casefold() in folded]
    slugs = {grant.dataset for grant in grants}
    slugs.update(user.memberships.filter(by_group=True).values_list("dataset__slug", flat=True))
    for dataset in Dataset.objects.filter(slug__in=slugs):
        _set_group_roles(user, dataset, {g.role for g in grants if g.dataset == dataset.slug})

    is_in_group = any(grant.role == SITE_ADMIN for grant in grants)
    gains = is_in_group and not user.is_superuser
    loses = identity.is_site_admin_by_group and not is_in_group
    if gains or loses:
        user.is_superuser = identity.is_site_admin_by_group = gains
        user.save(update_fields=["is_superuser"])
        audit(None, None, "site admin set by groups", member=user.pk, is_site_admin=gains)


def grants_in(dataset: Dataset) -> list[Grant]:
    provider = configured_provider()
    return [grant for grant in provider.grants if grant.dataset == dataset.slug] if provider else []


def _set_group_roles(user: User, dataset: Dataset, roles: set[str]) -> None:
    own = user.memberships.filter(dataset=dataset)
    before = sorted(own.values_list("role", flat=True))
    own.exclude(role__in=roles).filter(by_admin=False).delete()
    own.exclude(role__in=roles).update(by_group=False)
    for role in roles:
        user.memberships.update_or_create(
            dataset=dataset,
            role=role,
            defaults={"by_group": True},
            create_defaults={"by_group": True, "by_admin": False},
        )
    after = sorted(own.values_list("role", flat=True))
    if after != before:
        audit(None, dataset, "roles set by groups", member=user.pk, roles=after, before=before)
