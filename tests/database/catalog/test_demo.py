from django.conf import settings

from catalog.demo.corpus import PORTABLE, write_corpus
from catalog.demo.outside_model import add_validated_model
from tests.database import building
from validation.reports.validations import delete_validation


def test_the_demos_model_is_validated_once_and_says_that_it_is_simulated(dataset, admin):
    building.ingest_paths(dataset, write_corpus(settings.READROOM_HOME / "synthetic", 90, side=64))
    building.build_labels(dataset, trust="suggestions")
    add_validated_model(dataset)
    validation = dataset.validations.get()
    page = building.client_of(admin).get(building.url("validation", dataset, validation.pk))
    assert "Example vendor 1.0 (simulated) was tested" in page.text
    heart = validation.results.finding("cardiomegaly")
    assert heart.auc.low > 0.5 and not heart.threshold.is_from_these_exams
    assert PORTABLE in [group.name for group in heart.breakdowns[-1].groups]

    delete_validation(validation, admin)
    add_validated_model(dataset)
    assert not dataset.validations.exists()
