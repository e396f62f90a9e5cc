"""Which account is a person's. It goes by issuer and subject, and never by a name."""

import itertools
import re

from django.db import IntegrityError, transaction
from django.db.models import ForeignObjectRel, QuerySet
from django.utils import timezone

from accounts.audit import audit
from accounts.models import AuditEvent, Identity, User
from accounts.single_sign_on.claims import Person
from accounts.single_sign_on.configuration import Provider
from accounts.single_sign_on.group_roles import follow_groups
from common.refusal import Refusal

NOT_IN_A_USERNAME = re.compile(r"[^\w.@+-]+")


def account_of(person: Person) -> User:
    """Someone new gets an account with no role."""
    if known := _identities(person).first():
        return known.user
    try:
        with transaction.atomic():
            user = User.objects.create_user(free_username(person))
            tie(user, person)
    except IntegrityError:
        # Another tab, or a namesake, came at the same moment.
        raise Refusal("Two sign-ins crossed. Try again.") from None
    return user


@transaction.atomic
def confirm(user: User, person: Person, provider: Provider) -> None:
    """Take over what the provider has just said of the account's owner."""
    user.refresh_from_db(from_queryset=User.objects.select_for_update(no_key=True))
    if not user.is_active:
        raise Refusal("Your account here is closed. Ask a site admin for a link that opens it.")
    identity = user.identity
    identity.description = ", ".join(filter(None, [person.name, person.email]))
    identity.confirmed_at = timezone.now()
    follow_groups(identity, person.groups, provider.grants)
    identity.save()
    audit(user, None, "signed in", through="provider")


@transaction.atomic
def tie(user: User, person: Person) -> None:
    """From now on `user` is this person's, and nobody else's."""
    earlier = _identities(person).exclude(user=user).first()
    if earlier:
        _give_up(earlier.user)
    Identity.objects.update_or_create(
        user=user,
        defaults={
            "issuer": person.issuer,
            "subject": person.subject,
            "confirmed_at": timezone.now(),
        },
    )
    # A password would still let them in after the hospital has closed their account.
    user.set_unusable_password()
    user.save()
    user.invitations.all().delete()
    audit(user, None, "tied to the provider")


def untie(identity: Identity) -> None:
    """What the groups gave goes too, since nothing could tell any more when they are left."""
    follow_groups(identity, groups=(), grants=())
    identity.delete()


def without_any_role() -> QuerySet[User]:
    """Those who have signed in and wait for an admin, the latest first."""
    waiting = User.objects.filter(memberships=None, is_superuser=False, is_active=True)
    tied = waiting.exclude(identity=None).select_related("identity")
    return tied.order_by("-identity__confirmed_at")


def wanted_username(person: Person) -> str:
    name = person.username or person.email.partition("@")[0] or person.name
    return NOT_IN_A_USERNAME.sub("-", User.normalize_username(name)).strip("-")[:140] or "person"


def free_username(person: Person) -> str:
    wanted = wanted_username(person)
    names = itertools.chain([wanted], (f"{wanted}-{number}" for number in itertools.count(2)))
    return next(name for name in names if not User.objects.filter(username__iexact=name).exists())


def _identities(person: Person) -> QuerySet[Identity]:
    return Identity.objects.filter(issuer=person.issuer, subject=person.subject)


def _give_up(user: User) -> None:
    """Close the account that someone got by signing in before they used their link."""
    has_own_roles = user.memberships.filter(by_admin=True).exists() or (
        user.is_superuser and not user.identity.is_site_admin_by_group
    )
    if has_own_roles or _has_work(user):
        raise Refusal(
            f"You have an account here already, named {user}, and it is in use. Go on with that "
            "one, and ask your admin to give it the roles that you need."
        )
    untie(user.identity)
    user.tokens.all().delete()
    user.is_active = False
    user.save()
    audit(user, None, "account closed", member=user.pk)


def _has_work(user: User) -> bool:
    for field in User._meta.get_fields(include_hidden=True):
        if not isinstance(field, ForeignObjectRel):
            continue
        model = field.field.model
        rows = model._base_manager.filter(**{field.field.name: user})
        if model._meta.app_label != "accounts" and rows.exists():
            return True
    # Someone who has looked at exams must not come back as a reader who has not.
    return AuditEvent.objects.filter(user=user).exclude(dataset=None).exists()
