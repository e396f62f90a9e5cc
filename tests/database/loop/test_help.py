import itertools

import pytest
from bs4 import BeautifulSoup, SoupStrainer
from django.urls import reverse

from manual.help_links import SECTION_OF, help_address
from tests.database.building import client_of, member
from tests.database.loop.walking import rolled_back
from tests.routes import NEEDS, SIGNED_IN, addresses


@pytest.mark.usefixtures("blank_charts")
def test_every_page_leads_to_its_own_section_of_the_manual(world):
    """Also where a form that was sent empty comes back with its errors."""
    site_admin = member(world.dataset, "site-admin", "admin")
    site_admin.is_superuser = True
    site_admin.save()
    admin, reader = client_of(site_admin), client_of(world.people["reader"])
    visits = {(name, reverse(name)) for name in SIGNED_IN}
    for study in (world.open, world.closed):
        visits.update(addresses(world.values, study_id=study.pk))

    links = {}
    for (name, address), method in itertools.product(sorted(visits), ("get", "post")):
        if name.startswith("api-") or name in links:
            continue
        client = reader if NEEDS.get(name) == {"reader"} else admin
        with rolled_back():
            response = getattr(client, method)(address)
            page = response.getvalue()
        is_page = page.lower().startswith(b"<!doctype html>") and response.status_code == 200
        if is_page and "Content-Disposition" not in response:
            anchors = BeautifulSoup(page, "html.parser", parse_only=SoupStrainer("a"))
            links[name] = [link["href"] for link in anchors.select(".to-manual")]
    assert len(links) > 70
    assert links.keys() - SECTION_OF.keys() == set()
    assert links == {name: [help_address(name)] for name in links}
