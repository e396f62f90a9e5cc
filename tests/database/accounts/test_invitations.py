import re
from datetime import timedelta

from django.test import Client
from django.utils import timezone

from accounts.invitations import issue_link
from accounts.models import Invitation, User
from catalog.datasets import create_dataset
from tests.database.building import (
    client_of,
    member,
    url,
)

PASSWORDS = {"new_password1": "a long password", "new_password2": "a long password"}


def invite(admin, dataset, name):
    page = client_of(admin).post(url("people", dataset), {"username": name, "roles": ["reader"]})
    link = re.search(r'/join/[^"]+', page.content.decode())
    return link and link[0]


def test_the_first_link_makes_one_site_admin_and_no_second():
    link = issue_link(None, "")
    form = {"username": "first", "password1": "a long password", "password2": "a long password"}
    assert Client().post(link, form).status_code == 302
    assert Client().post(link, form | {"username": "second"}).status_code == 400
    assert list(User.objects.values_list("username", "is_superuser")) == [("first", True)]


def test_an_invited_reader_sets_a_password_once_and_lands_on_their_reading(dataset, admin):
    link = invite(admin, dataset, "Reader")
    assert Client().post(link, PASSWORDS, follow=True).redirect_chain[-1][0] == url(
        "reading", dataset
    )
    assert Client().get(link).status_code == 400
    signed_in = Client().post("/sign-in/", {"username": "reader", "password": "a long password"})
    assert signed_in.status_code == 302


def test_a_link_expires(dataset, admin):
    link = invite(admin, dataset, "reader")
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert Client().post(link, PASSWORDS).status_code == 400


def test_an_admin_gets_no_link_to_an_account_that_reaches_beyond_their_dataset(dataset, admin):
    outsider = member(create_dataset("Other", None), "outsider", "admin")
    assert invite(admin, dataset, "outsider") is None
    assert client_of(admin).post(url("new-link", dataset, outsider.pk)).status_code == 403
