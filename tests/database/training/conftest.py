import pytest

from tests.database.building import build_labels, ingest_for_study


@pytest.fixture
def label_set(dataset):
    ingest_for_study(dataset)
    return build_labels(dataset, trust="suggestions")
