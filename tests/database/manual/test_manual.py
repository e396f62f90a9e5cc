"""The manual in the site. No link of it, or into it, leads nowhere."""

import re
from pathlib import Path
from urllib.parse import urljoin

import pytest
from bs4 import BeautifulSoup
from django.conf import settings
from django.template import Context, Template

from manual.glossary import terms
from manual.help_links import SECTION_OF, help_address
from manual.pages import CONTENTS, all_pages, chapters
from manual.search import search
from tests.routes import routes

pytestmark = pytest.mark.django_db
ROOT = Path(settings.READROOM_DOCS).parent


def soup_of(client, address):
    response = client.get(address)
    assert response.status_code == 200, address
    return BeautifulSoup(response.content, "html.parser")


def every_address():
    pages = all_pages().values()
    return {page.url for page in pages} | {
        f"{page.url}#{section.anchor}" for page in pages for section in page.sections
    }


def test_every_page_opens_without_signing_in_and_its_links_and_pictures_exist(client):
    known, broken = every_address(), []
    for page in all_pages().values():
        article = soup_of(client, page.url).article
        assert article.h1.text == page.title
        assert not article.select("[style]"), "the content security policy forbids it"
        for link in article.select("a:not([href^=http])"):
            if urljoin(page.url, link["href"]) not in known:
                broken.append((page.name, link["href"]))
        for picture in article.select("img"):
            assert picture["alt"]
            assert client.get(picture["src"]).getvalue().startswith(b"\x89PNG"), picture["src"]
    assert broken == []


def test_the_contents_list_every_page_once():
    listed = [page.name for chapter in chapters() for page in chapter.pages]
    assert sorted([CONTENTS, *listed]) == sorted(all_pages())


def test_the_readme_links_to_every_page_and_to_sections_that_exist():
    links = re.findall(r"\(docs/([\w-]+)\.md(#[\w-]+)?\)", (ROOT / "README.md").read_text())
    assert {page for page, _ in links} == all_pages().keys()
    assert {all_pages()[page].url + anchor for page, anchor in links} <= every_address()


def test_help_is_for_routes_that_exist_and_leads_to_sections_that_exist():
    assert SECTION_OF.keys() - {name for name, _ in routes()} == set()
    assert {help_address(route) for route in SECTION_OF} - every_address() == set()


def test_a_page_links_to_its_own_section(client):
    link = soup_of(client, "/sign-in/").select_one(".to-manual")
    assert link["href"] == "/manual/deployment/#accounts"


@pytest.mark.parametrize(
    "address",
    [
        "/manual/nothing/",
        "/manual/files/../README.md",
        "/manual/files/api.md",
        "/manual/files/x.png",
    ],
)
def test_nothing_else_is_served(client, address):
    assert client.get(address).status_code == 404


@pytest.mark.parametrize(
    ("question", "address"),
    [
        ("How do I remove a patient?", "/manual/imports/#removing-a-patient"),
        ("BACKUP", "/manual/deployment/#backups"),
        ("READROOM_OIDC_CA_FILE", "/manual/sign-in/#setting-it-up"),
        ("specificity", "/manual/glossary/#specificity"),
    ],
)
def test_a_search_puts_the_section_on_that_subject_first(question, address):
    assert search(question)[0].section.url == address


def test_a_search_needs_every_word_and_keeps_markup_as_text(client):
    assert search("backup okapi") == search("") == search("(*") == []
    page = soup_of(client, '/manual/search/?q="><i>okapi')
    assert page.select_one("[type=search]")["value"] == '"><i>okapi'
    assert not page.select("i")
    marked = soup_of(client, "/manual/search/?q=washout").select("mark")
    assert {mark.text.lower() for mark in marked} - {"washouts"} == {"washout"}


def test_a_term_carries_its_explanation_and_every_term_in_a_template_has_one():
    link = BeautifulSoup(Template('{% term "AUC" %}').render(Context()), "html.parser").a
    assert (link.text, link["href"]) == ("AUC", "/manual/glossary/#auc")
    assert "0.5 is chance" in link["data-explanation"]
    for file in (ROOT / "templates").rglob("*.html"):
        for _, name in re.findall(r"""{% term (["'])(.+?)\1""", file.read_text()):
            assert name.lower() in terms(), file


def test_explaining_a_term_does_not_read_the_whole_manual():
    terms.cache_clear()
    all_pages.cache_clear()
    assert "auc" in terms()
    assert all_pages.cache_info().misses == 0
