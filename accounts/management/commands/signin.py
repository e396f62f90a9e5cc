from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandParser
from django.db import transaction

from accounts.audit import audit
from accounts.invitations import SIGN_IN_LINK_MINUTES, issue_link
from accounts.models import Identity, User
from common.commands import ResultCommand
from common.refusal import Refusal


class Command(ResultCommand):
    help = "Print a link that signs in once, with neither a password nor the sign-in provider."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument(
            "--site-admin",
            action="store_true",
            help="first make that account a site admin, and create it if there is none",
        )
        parser.add_argument(
            "--port", type=int, default=8000, help="the site's port, if READROOM_URL is not set"
        )

    @transaction.atomic
    def run(self, **options: Any) -> dict[str, Any]:
        name = options["username"]
        user = User.objects.filter(username__iexact=name, is_simulated=False).first()
        if options["site_admin"]:
            user = user or _new_account(name)
            user.is_superuser = user.is_active = True
            user.save()
            Identity.objects.filter(user=user).update(is_site_admin_by_group=False)
            audit(None, None, "made a site admin", member=user.pk)
        if user is None or not user.is_active:
            raise Refusal(f"No open account is named {name!r}. Add --site-admin to make one.")
        audit(None, None, "link issued", member=user.pk)
        link = issue_link(user, f"http://127.0.0.1:{options['port']}", only_signs_in=True)
        return {"username": user.username, "link": link}

    def describe(self, result: dict[str, Any]) -> str:
        return (
            f"This link signs in as {result['username']}, once, within "
            f"{SIGN_IN_LINK_MINUTES} minutes:\n  {result['link']}"
        )


def _new_account(name: str) -> User:
    user = User(username=name)
    user.set_unusable_password()
    try:
        user.full_clean()
    except ValidationError as error:
        raise Refusal(" ".join(error.messages)) from None
    return user
