import csv
import re
from datetime import timedelta

from django.test import Client
from django.utils import timezone

from accounts.invitations import issue_link
from accounts.models import AuditEvent, Invitation, User
from catalog.datasets import create_dataset
from tests.database.building import (
    build_labels,
    client_of,
    ingest_reports,
    labels_of,
    member,
    tag,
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


def test_an_admin_cannot_lock_themselves_out(dataset, admin):
    client_of(admin).post(url("change-roles", dataset, admin.pk), {"roles": ["reader"]})
    assert list(admin.memberships.values_list("role", flat=True)) == ["admin"]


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


def test_a_removed_user_is_locked_out_and_their_tags_still_count(dataset, admin, curator):
    ingest_reports(dataset, "Odd spot.")
    tag(dataset, curator, "Odd spot.", "mass")
    theirs = client_of(curator)
    client_of(admin).post(url("remove-member", dataset, curator.pk))
    assert theirs.get("/datasets/").url.startswith("/sign-in/")
    assert theirs.get("/api/v1/datasets/").status_code == 401
    assert labels_of(build_labels(dataset)) == {"e0": {"mass": 1}}


def test_a_token_is_shown_once_and_works_until_it_is_revoked(curator):
    browser = client_of(curator)
    secret = browser.post("/tokens/", {"name": "script"}).context["secret"]
    script = Client(headers={"Authorization": f"Bearer {secret}"})
    assert script.get("/api/v1/datasets/").json()["results"][0]["roles"] == ["curator"]
    assert secret not in browser.get("/tokens/").content.decode() + str(
        list(curator.tokens.values())
    )
    browser.post("/tokens/", {"revoke": curator.tokens.get(name="script").pk})
    assert script.get("/api/v1/datasets/").json()["error"]["code"] == "unauthenticated"


def test_the_audit_log_has_views_and_exports_and_can_be_exported(dataset, admin, curator):
    ingest_reports(dataset, "Odd spot.")
    client_of(curator).get(url("exam", dataset, dataset.exams.get().pk))
    client = client_of(admin)
    client.get(url("export-tags", dataset))
    rows = csv.reader(client.get(url("export-audit", dataset)).getvalue().decode().splitlines())
    assert [row[1:3] for row in rows][1:4] == [
        ["lead", "audit log exported"],
        ["lead", "tags exported"],
        ["tagger", "exam viewed"],
    ]
