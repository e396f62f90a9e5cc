import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from tests.site.browsing import Site, chromium

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
hypothesis_settings.load_profile("seeded")
# Playwright's synchronous API keeps an event loop running, which Django would object to.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"


def pytest_addoption(parser):
    parser.addoption(
        "--only-database", action="store_true", help="only tests that use the database"
    )


def pytest_collection_modifyitems(config, items):
    if config.getoption("--only-database"):
        items[:] = [
            item
            for item in items
            if item.nodeid.startswith("tests/database/") or item.get_closest_marker("site")
        ]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if (
        report.skipped
        and os.environ.get("READROOM_NO_SKIPS")
        and not item.get_closest_marker("gpu")
    ):
        report.outcome, report.longrepr = "failed", f"Skips are not allowed here: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("READROOM_TEST_DATA")
    if not folder:
        pytest.skip("READROOM_TEST_DATA does not name the folder of real data")
    return Path(folder).resolve()


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path / "home")
    yield site
    site.stop()


@pytest.fixture(scope="session")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    with chromium() as launched:
        yield launched
