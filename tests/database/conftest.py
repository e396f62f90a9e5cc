import shutil

import pytest
from django.conf import settings

from catalog.datasets import create_dataset
from tests.database.building import member


@pytest.fixture(autouse=True)
def _database_and_clean_caches(db):
    yield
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
