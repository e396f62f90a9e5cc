import pytest

from tests.database.validation.reports.validating import eight_exams, validate


@pytest.fixture
def validation(dataset):
    """It has caught a and b, missed c, alerted falsely on d, cleared e to g, and not scored h."""
    return validate(eight_exams(dataset, threshold=0.7))
