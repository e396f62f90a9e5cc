import pytest

from tests.archives import stand_in


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr("catalog.fetching.transport.BUSY_WAITS_SECONDS", (0.01, 0.01, 0.01))
    monkeypatch.setattr("catalog.fetching.transport.FAULT_WAITS_SECONDS", (0.01,))
    monkeypatch.setattr("catalog.fetching.pacing.SLOWEST_GAP_SECONDS", 0.02)


@pytest.fixture
def archive(monkeypatch):
    with stand_in() as server:
        monkeypatch.setenv("READROOM_DICOMWEB_URL", server.url)
        yield server
