import shutil

import pytest
from django.conf import settings

from catalog.datasets import create_dataset
from tests.database.building import member


@pytest.fixture(autouse=True, scope="package")
def _no_heartbeats():
    """A heartbeat's own connection cannot see a job inside a test's transaction."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("jobs.claims.HEARTBEAT_SECONDS", 3600)
        yield


@pytest.fixture(autouse=True)
def _database_and_clean_caches(db):
    shutil.rmtree(settings.READROOM_HOME / "cache", ignore_errors=True)


@pytest.fixture
def dataset():
    return create_dataset("Ward", None)


@pytest.fixture
def admin(dataset):
    return member(dataset, "lead", "admin")


@pytest.fixture
def curator(dataset):
    return member(dataset, "tagger", "curator")
