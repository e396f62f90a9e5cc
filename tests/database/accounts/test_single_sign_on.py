"""Against a real provider. `tests/site/test_single_sign_on.py` does it in a browser."""

import json
import time
from datetime import timedelta
from io import StringIO
from urllib.parse import parse_qs, urlsplit

import pytest
from authlib.integrations.django_client import DjangoOAuth2App
from bs4 import BeautifulSoup
from django.contrib.auth import get_user
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone
from joserfc import jwt
from joserfc.jwk import RSAKey

from accounts.backends import WITHOUT_PASSWORD
from accounts.invitations import issue_link
from accounts.members import add_member, link_for, remove_user, set_roles
from accounts.models import AuditEvent, Identity, Invitation, User
from accounts.single_sign_on.checking import check_provider
from accounts.single_sign_on.claims import person_in
from accounts.single_sign_on.configuration import configured_provider
from accounts.tokens import issue_token
from catalog.datasets import create_dataset
from common.refusal import Refusal
from tests.database import building
from tests.database.building import client_of, member, url
from tests.glewlwyd import SECRET, glewlwyd

SITE = "http://localhost"
ROLES = {"Radiologists": ["ward:reader"], "leads": "Ward:admin", "it": ["site-admin"]}
PASSWORD = "a long password"
NEW_PASSWORD = {"new_password1": PASSWORD, "new_password2": PASSWORD}


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with glewlwyd(tmp_path_factory.mktemp("provider")) as directory:
        yield directory


@pytest.fixture(autouse=True)
def directory(running, settings, dataset):
    settings.READROOM_URL = SITE
    settings.READROOM_OIDC = running.register("readroom", SITE) | {"ROLES": json.dumps(ROLES)}
    running.set_person("ann")
    running.set_person("bob")
    return running


def address_in(response):
    return response.get("Location") or response["Refresh"].partition("url=")[2]


def sign_in(directory, login, client=None, begun=None):
    """The browser afterwards. Its `page` is the text that it ended on."""
    client = client or Client()
    begun = begun or client.get("/sign-in/provider/")
    ended = client.get(directory.way_back(address_in(begun), login), follow=True)
    client.page = ended.content.decode()
    return client


def join(directory, link, login):
    client = Client()
    return sign_in(directory, login, client, client.post(link, {"provider": ""}))


def who(client):
    return get_user(client).username


def roles(username):
    return sorted(User.objects.get(username=username).memberships.values_list("role", flat=True))


def test_someone_new_has_no_role_until_an_admin_gives_one(directory, dataset, admin):
    ann = sign_in(directory, "ann")
    assert "You are in no dataset" in ann.page
    assert ann.get(url("dataset", dataset)).status_code == 404
    people = client_of(admin)
    assert "Test account ann, ann@hospital.example" in people.get(url("people", dataset)).text
    added = people.post(url("people", dataset), {"username": "ann", "roles": ["curator"]})
    assert added.status_code == 302 and not Invitation.objects.exists()
    assert sign_in(directory, "ann").get(url("tagger", dataset)).status_code == 200


def test_an_account_follows_the_subject_and_never_a_name_or_an_address(directory, admin):
    User.objects.filter(pk=admin.pk).update(email="lead@hospital.example")
    directory.set_person("ann", nickname="LEAD", email="lead@hospital.example")
    ann = sign_in(directory, "ann")
    assert who(ann) == "LEAD-2" and roles("LEAD-2") == []
    assert "another account has your name" in ann.page

    directory.set_person("ann", nickname="married")
    directory.set_person("bob", nickname="LEAD-2", email="lead@hospital.example")
    assert who(sign_in(directory, "ann")) == "LEAD-2"
    assert who(sign_in(directory, "bob")) == "LEAD-2-2"


def test_the_same_subject_at_another_issuer_is_someone_else(directory):
    sign_in(directory, "ann")
    Identity.objects.update(issuer="https://earlier.example")
    assert who(sign_in(directory, "ann")) == "ann-2"


def test_losing_a_group_loses_its_roles_and_keeps_those_that_an_admin_gave(directory, dataset):
    sign_in(directory, "ann")
    add_member(dataset, "ann", ["reader"], None)
    directory.set_person("ann", groups=["radiologists", "leads", "it", "porters"])
    earlier = sign_in(directory, "ann")
    assert roles("ann") == ["admin", "reader"] and get_user(earlier).is_superuser
    add_member(dataset, "ann", ["curator"], None)

    directory.set_person("ann", groups=["porters"])
    assert not get_user(sign_in(directory, "ann")).is_superuser
    assert roles("ann") == ["curator", "reader"]
    assert earlier.get(url("people", dataset)).status_code == 403
    assert AuditEvent.objects.filter(action="roles set by groups").count() == 2


def test_an_admin_is_told_that_a_groups_role_would_come_back(directory, dataset, admin):
    directory.set_person("ann", groups=["radiologists"])
    ann = get_user(sign_in(directory, "ann"))
    with pytest.raises(Refusal, match="taken out of that group"):
        remove_user(dataset, ann, admin)
    set_roles(dataset, ann, ["reader", "curator"], admin)
    directory.set_person("ann")
    sign_in(directory, "ann")
    assert roles("ann") == ["curator"]


def test_a_session_and_a_token_do_not_outlast_the_providers_word(directory, monkeypatch):
    ann = sign_in(directory, "ann")
    assert ann.session.get_expire_at_browser_close()
    program = Client(headers={"Authorization": f"Bearer {issue_token(get_user(ann), 'script')}"})
    assert program.get("/api/v1/datasets/").status_code == 200
    Identity.objects.update(confirmed_at=timezone.now() - timedelta(days=7, minutes=1))
    assert "has not signed in for 7 days" in program.get("/api/v1/datasets/").text

    now = time.time()
    for hours, status in ((11.9, 200), (12.1, 302)):
        monkeypatch.setattr("time.time", lambda hours=hours: now + hours * 3600)
        assert ann.get("/datasets/").status_code == status


def test_an_answer_counts_once_and_only_in_the_browser_that_asked(directory):
    asking, other = Client(), Client()
    back = directory.way_back(asking.get("/sign-in/provider/").url, "ann")
    other.get("/sign-in/provider/")
    assert "not begun in this browser" in other.get(back, follow=True).text
    assert not User.objects.exists()
    asking.get(back)
    assert who(asking) == "ann"
    asking.post("/sign-out/")
    assert "not begun in this browser" in asking.get(back, follow=True).text


@pytest.mark.parametrize(
    "change, cause",
    [
        ({}, None),
        ({"aud": "another-program"}, "aud"),
        ({"aud": ["readroom", "another-program"], "azp": "another-program"}, "azp"),
        ({"exp": int(time.time()) - 300}, "expired"),
        ({"iss": "https://elsewhere.example"}, "iss"),
        ({"nonce": "of another sign-in"}, "nonce"),
        ("another key", "signature"),
        ("no token", "no ID token"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_token_that_is_wrong_in_one_way_is_refused(directory, monkeypatch, change, cause):
    fetch = DjangoOAuth2App.fetch_access_token

    def changed(*args, **kwargs):
        answer = fetch(*args, **kwargs)
        real = jwt.decode(answer.pop("id_token"), directory.key)
        if change == "another key":
            answer["id_token"] = jwt.encode(real.header, real.claims, RSAKey.generate_key(2048))
        elif change != "no token":
            answer["id_token"] = jwt.encode(real.header, real.claims | change, directory.key)
        return answer

    monkeypatch.setattr(DjangoOAuth2App, "fetch_access_token", changed)
    ann = sign_in(directory, "ann")
    if cause:
        assert cause in BeautifulSoup(ann.page, "html.parser").select_one("main .error").text
        assert not User.objects.exists()
    else:
        assert who(ann) == "ann"


def test_signing_in_leads_back_to_this_site_only(directory):
    for wanted, reached in (("/tokens/", "/tokens/"), ("https://elsewhere.example/", "/")):
        client = Client()
        begun = client.get("/sign-in/provider/", {"next": wanted})
        assert client.get(directory.way_back(begun.url, "ann")).url == reached


def test_after_signing_out_the_provider_must_ask_who_is_there(directory):
    def prompt(client):
        return parse_qs(urlsplit(client.get("/sign-in/provider/").url).query).get("prompt")

    assert prompt(Client()) is None
    ann = sign_in(directory, "ann")
    ann.post("/sign-out/")
    assert prompt(ann) == ["login"]


def test_a_link_ties_the_invited_account_even_after_a_first_sign_in(directory, dataset, admin):
    link = link_for(dataset, add_member(dataset, "dr-a", ["reader"], admin), admin, "")
    sign_in(directory, "ann")
    assert who(join(directory, link, "ann")) == "dr-a"
    assert who(sign_in(directory, "ann")) == "dr-a"
    assert not User.objects.get(username="ann").is_active
    assert Client().get(link).status_code == 400


def test_someone_who_has_seen_exams_cannot_trade_their_account_in(directory, dataset, admin):
    building.ingest_reports(dataset, "Mass.")
    directory.set_person("ann", groups=["leads"])
    sign_in(directory, "ann").get(url("exam", dataset, dataset.exams.get().pk))
    link = link_for(dataset, add_member(dataset, "blind", ["reader"], admin), admin, "")
    assert "You have an account here already" in join(directory, link, "ann").page
    assert who(join(directory, link, "bob")) == "blind"


def test_a_datasets_admin_gets_no_link_to_an_account_at_the_provider(directory, dataset, admin):
    directory.set_person("ann", groups=["radiologists"])
    ann = get_user(sign_in(directory, "ann"))
    assert client_of(admin).post(url("new-link", dataset, ann.pk)).status_code == 403
    assert not Invitation.objects.exists()


def test_a_link_dies_when_its_account_gains_a_role_elsewhere(directory, dataset, admin):
    link = link_for(dataset, add_member(dataset, "new", ["reader"], admin), admin, "")
    client = Client()
    begun = client.post(link, {"provider": ""})
    add_member(create_dataset("Other", None), "new", ["admin"], None)
    assert Client().post(link, NEW_PASSWORD).status_code == 400
    assert "This link no longer works" in sign_in(directory, "bob", client, begun).page
    assert User.objects.get(username="new").is_invited


def test_a_site_admins_link_takes_an_account_back_from_the_provider(directory):
    directory.set_person("ann", groups=["radiologists", "it"])
    earlier = sign_in(directory, "ann")
    Client().post(issue_link(get_user(earlier), ""), NEW_PASSWORD)
    assert roles("ann") == [] and not User.objects.get(username="ann").is_superuser
    assert earlier.get("/datasets/").status_code == 302
    assert who(sign_in(directory, "ann")) == "ann-2"


def test_connecting_ones_account_takes_its_password_and_ends_it(directory, admin):
    admin.set_password(PASSWORD)
    admin.save()
    client = client_of(admin)
    wrong = client.post("/password/", {"connect": "", "password": "a guess"})
    assert "That is not your password" in wrong.text and "Refresh" not in wrong
    begun = client.post("/password/", {"connect": "", "password": PASSWORD})
    sign_in(directory, "ann", client, begun)
    assert who(sign_in(directory, "ann")) == "lead" and roles("lead") == ["admin"]
    assert not Client().login(username="lead", password=PASSWORD)


@pytest.fixture
def no_passwords(settings):
    settings.READROOM_PASSWORDS = False
    settings.AUTHENTICATION_BACKENDS = [WITHOUT_PASSWORD]


def test_without_passwords_none_is_taken_or_set(directory, dataset, no_passwords):
    User.objects.create_user("old", password=PASSWORD)
    tried = Client().post("/sign-in/", {"username": "old", "password": PASSWORD})
    assert tried.status_code == 200 and 'type="password"' not in tried.text
    link = issue_link(member(dataset, "new", "reader"), "")
    assert Client().post(link, NEW_PASSWORD).status_code == 200
    assert User.objects.get(username="new").is_invited
    assert get_user(join(directory, issue_link(None, ""), "ann")).is_superuser


def test_the_command_line_is_a_way_back_in(no_passwords):
    def signin(*arguments):
        printed = StringIO()
        call_command("signin", *arguments, "--json", stdout=printed)
        return json.loads(printed.getvalue())["link"]

    with pytest.raises(CommandError, match="No open account"):
        signin("keeper")
    link, client = signin("keeper", "--site-admin"), Client()
    client.get(link)
    assert who(client) == ""
    client.post(link)
    assert get_user(client).is_superuser and Client().post(link).status_code == 400


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"ISSUER": "http://sign-in.example"}, "must begin with https"),
        ({"ISSUER": ""}, "Set READROOM_OIDC_ISSUER"),
        ({"CLIENT_SECRET": ""}, "Set READROOM_OIDC_CLIENT_SECRET"),
        ({"SECRET": SECRET}, "READROOM_OIDC_SECRET is no setting"),
        ({"ROLES": "it=site-admin"}, "must be JSON"),
        ({"ROLES": '{"it": "admin"}'}, "which is no role"),
        ({"ROLES": '{"it": "wrad:admin"}'}, "no dataset has that name"),
        ({"SESSION_HOURS": "nan"}, "must be a number"),
    ],
)
def test_a_wrong_setting_is_named_and_the_secret_is_not(settings, change, cause):
    assert "publishes its keys" in check_provider()
    settings.READROOM_OIDC = settings.READROOM_OIDC | change
    with pytest.raises(Refusal, match=cause) as refused:
        check_provider()
    assert SECRET not in str(refused.value)


def test_an_address_that_is_no_provider_gives_a_message(directory, settings):
    settings.READROOM_OIDC = settings.READROOM_OIDC | {"ISSUER": f"{directory.url}/nothing"}
    assert "did not answer as one" in Client().get("/sign-in/provider/", follow=True).text


@pytest.mark.parametrize(
    "name, claims",
    [
        ("groups", {"groups": "it"}),
        ("realm_access.roles", {"realm_access": {"roles": ["it", 7]}}),
        ("https://hospital.example/groups", {"https://hospital.example/groups": ["it"]}),
    ],
)
def test_groups_are_found_where_providers_put_them(settings, name, claims):
    settings.READROOM_OIDC = settings.READROOM_OIDC | {"GROUPS_CLAIM": name}
    assert person_in({"sub": "1", **claims}, configured_provider()).groups == {"it"}
