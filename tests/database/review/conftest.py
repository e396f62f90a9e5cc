import pytest

from tests.database.building import ingest_for_study, member


@pytest.fixture
def readers(dataset):
    ingest_for_study(dataset)
    return [member(dataset, name, "reader") for name in ("a", "b", "c")]
