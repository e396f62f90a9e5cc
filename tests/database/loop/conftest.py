import pytest
from django.core.cache import cache
from django.db import transaction
from matplotlib.figure import Figure

from tests.database.world import World


@pytest.fixture(scope="package")
def world(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        yield World()
        transaction.set_rollback(True)


@pytest.fixture
def blank_charts(monkeypatch):
    """For a sweep that never looks at a chart, since laying them out takes half of its time."""
    monkeypatch.setattr(Figure, "savefig", lambda figure, file, **options: None)
    yield
    cache.clear()
