import json

import pytest
from playwright.sync_api import expect

from tests.site.browsing import Site

expect.set_options(timeout=60_000)

FILL = "from tests.site.small_ward import fill; fill()"


@pytest.fixture(scope="session")
def ward(tmp_path_factory):
    """A running site without a worker. `ward.paths` names the pages of `small_ward.fill`."""
    site = Site(tmp_path_factory.mktemp("ward") / "home")
    site.migrate()
    site.paths = json.loads(site.python(FILL).splitlines()[-1])
    site.start("serve", "--web-only")
    yield site
    site.stop()


@pytest.fixture
def page(browser):
    """In a browser of its own, with nobody signed in. No script may raise an error."""
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        errors = []
        context.set_default_timeout(30_000)
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("dialog", lambda dialog: dialog.accept())
        yield context.new_page()
    assert errors == []
