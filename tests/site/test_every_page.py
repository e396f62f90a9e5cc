"""Every page, full and empty, light and dark: accessible, quiet, and no wider than the window."""

import json
import re

from axe_playwright_python.sync_playwright import Axe
from django.db.models import Value
from django.db.models.functions import Concat
from playwright.sync_api import expect

from tests.routes import addresses
from tests.site.browsing import join

SPACE_BEFORE_PUNCTUATION = r".{0,30}\S [,.;:)](?!\w)"
# Only the rules on colour can fare differently in the dark.
AXE_OPTIONS = {
    "light": {"resultTypes": ["violations"]},
    "dark": {"resultTypes": ["violations"], "runOnly": ["color-contrast", "link-in-text-block"]},
}
WINDOWS = [(800, 600), (2560, 1440), (1200, 1920), (1366, 768)]
FILL = """
import json
from accounts.invitations import issue_link
from catalog.datasets import create_dataset
from tests.database.building import member
from tests.database.world import World
from tests.site.test_every_page import give_long_names
world = World()
give_long_names(world.dataset)
member(create_dataset("Empty", None), "admin", "admin", "reader")
links = {role: issue_link(user, "") for role, user in world.people.items()}
print(json.dumps([world.values, world.closed.pk, links]))
"""


def give_long_names(dataset):
    """As people and their programs write them: with spaces, and without."""
    ending = Value(" of the north wing Chest_X_rays_2019_to_2024_final_corrected_v2_copy")
    for rows, field in (
        (type(dataset).objects.filter(pk=dataset.pk), "name"),
        (dataset.studies, "title"),
        (dataset.cohorts, "name"),
        (dataset.models, "name"),
        (dataset.label_sets, "name"),
        (dataset.label_checks, "name"),
        (dataset.uploaded_references, "name"),
    ):
        rows.update(**{field: Concat(field, ending)})


def faults_of(page):
    faults = []
    for scheme, options in AXE_OPTIONS.items():
        page.emulate_media(color_scheme=scheme)
        for each in Axe().run(page, options=options).response["violations"]:
            faults.append((scheme, each["id"], each["nodes"][0]["html"]))
    for width, height in WINDOWS:
        page.set_viewport_size({"width": width, "height": height})
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append(f"wider than a window of {width}")
    faults += re.findall(SPACE_BEFORE_PUNCTUATION, page.locator("main").inner_text())
    faults += page.problems
    page.problems.clear()
    return faults


def test_no_page_has_an_accessibility_violation_or_a_console_error(site, browser):
    site.migrate()
    values, closed, links = json.loads(site.python(FILL).splitlines()[-1])
    site.start("serve", "--web-only")
    admin, reader = (join(browser, site.url + links[role]) for role in ("admin", "reader"))
    visits = [(admin, path) for path in ("/datasets/", "/password/", "/tokens/")]
    visits += [(reader, f"/manual/{end}") for end in ("", "validate-a-model/", "search/?q=backup")]
    for name, address in addresses(values):
        if not name.startswith("api-"):
            page = reader if name in ("reading", "read") else admin
            query = "?with=1" if name.startswith("compar") else ""
            visits.append((page, address + query))
            visits.append((admin, address.replace("/ward/", "/empty/")))
    visits += [
        (admin, path) for _, path in addresses(values, study_id=closed) if "/studies/" in path
    ]

    faults = {}
    for page, path in dict.fromkeys(visits):
        answer = page.request.get(site.url + path)
        is_download = "attachment" in answer.headers.get("content-disposition", "")
        if answer.ok and not is_download and answer.body().lower().startswith(b"<!doctype html>"):
            page.goto(site.url + path)
            faults[path] = faults_of(page)
            page.evaluate("document.activeElement.blur()")
            page.keyboard.press("?")
            expect(page.locator("dialog#help")).to_be_visible()
    assert len(faults) > 55
    found = [f"{path}: {fault}" for path, own in faults.items() for fault in own]
    assert not found, "\n".join(found)
