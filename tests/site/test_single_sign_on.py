"""A reader signs in at a real provider, and their session ends while they read."""

import json
import socket

import pytest
from playwright.sync_api import expect

from tests.glewlwyd import PASSWORD, glewlwyd
from tests.site.browsing import Site, answer_case
from tests.site.test_unsaved_work import saved_answers

FILL = """
import json
from accounts.invitations import issue_link
from catalog.datasets import create_dataset
from tests.database import building
dataset = create_dataset("Ward", None)
admin = building.member(dataset, "admin", "admin")
readers = [building.member(dataset, name, "reader") for name in ("dr-a", "dr-b")]
building.ingest_for_study(dataset)
building.build_labels(dataset, trust="suggestions")
study = building.open_study(dataset, admin, readers)
print(json.dumps({"plain": building.url("read", dataset, study.pk), "link": issue_link(readers[0], "")}))
"""
END_SESSIONS = """
from django.contrib.sessions.backends.db import SessionStore
for key in Session.objects.values_list("pk", flat=True):
    session = SessionStore(key)
    session["ends_at"] = 0
    session.save()
"""
BUTTON = "Sign in with your hospital account"


@pytest.fixture
def directory(tmp_path):
    with glewlwyd(tmp_path) as running:
        yield running


@pytest.fixture
def hospital(tmp_path, directory):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = directory.register("readroom", f"http://127.0.0.1:{port}")
    variables = {f"READROOM_OIDC_{name}": value for name, value in settings.items()}
    site = Site(tmp_path / "home", READROOM_PASSWORDS="off", **variables)
    site.migrate()
    site.paths = json.loads(site.python(FILL).splitlines()[-1])
    site.start("serve", "--web-only", port=port)
    yield site
    site.stop()


def type_password(page, login):
    page.locator("#username").fill(login)
    page.locator("#password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Continue").click()


def test_a_reader_signs_in_there_and_loses_no_answer_when_the_session_ends(
    hospital, directory, page
):
    directory.set_person("ann")
    directory.agreeing("ann")
    page.goto(hospital.url + hospital.paths["link"])
    expect(page.locator("[type=password]")).to_have_count(0)
    page.get_by_role("button", name=BUTTON).click()
    type_password(page, "ann")
    expect(page.locator(".account")).to_contain_text("dr-a")

    page.goto(hospital.url + hospital.paths["plain"])
    page.get_by_role("button", name="Read", exact=True).click()
    answer_case(page, "y")
    expect(page.locator("#saving")).to_have_text("Saved")
    page.wait_for_selector("#answers button:enabled")
    hospital.python(END_SESSIONS)
    answer_case(page, "n")
    expect(page.locator("#unsaved")).to_contain_text("1 answer waiting: you are signed out")

    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Sign in, in a new tab").click()
    tab = opened.value
    tab.goto(f"{hospital.url}/sign-in/provider/return/?state=made-up&code=made-up")
    expect(tab.locator("main .note.error")).to_contain_text("not begun in this browser")
    tab.get_by_role("link", name=BUTTON).click()
    tab.get_by_role("button", name="Continue").click()
    expect(tab.locator(".account")).to_contain_text("dr-a")
    tab.close()

    expect(page.locator("#saving")).to_have_text("Saved")
    for _ in range(4):
        answer_case(page, "y")
    page.get_by_role("button", name="Look over them first").click()
    expect(page.locator("#saving")).to_have_text("Saved")
    answers = [answer for _, (answer, _) in sorted(saved_answers(page, hospital).items())]
    assert answers == ["present", "absent", "present", "present", "present", "present"]
