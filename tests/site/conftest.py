import pytest

from tests.site.browsing import Site


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path / "home")
    yield site
    site.stop()
