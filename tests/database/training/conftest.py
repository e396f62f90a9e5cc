import pytest

from tests.database.building import build_labels, ingest_for_study, tag
from tests.database.training.on_features import (
    UNKNOWN_WORDS,
    children_in_this_process,
    finished_run,
    ingest_drawings,
)


@pytest.fixture
def label_set(dataset):
    ingest_for_study(dataset)
    return build_labels(dataset, trust="suggestions")


@pytest.fixture
def children():
    with children_in_this_process() as calls:
        yield calls


@pytest.fixture
def drawn_labels(dataset, admin, children):
    ingest_drawings(dataset)
    tag(dataset, admin, UNKNOWN_WORDS, "neutral")
    return build_labels(dataset, trust="suggestions")


@pytest.fixture
def run(drawn_labels, admin):
    return finished_run(drawn_labels, admin)
