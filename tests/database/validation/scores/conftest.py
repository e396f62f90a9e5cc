import pytest

from tests.database.building import ingest


@pytest.fixture
def ward(dataset):
    """Exams e1 to e4. The first two are one patient's."""
    patients = {"e1": "mrn-a", "e2": "mrn-a", "e3": "mrn-b", "e4": "mrn-c"}
    ingest(
        dataset, [{"exam_id": e, "patient_id": p, "report": "Mass."} for e, p in patients.items()]
    )
    return dataset
