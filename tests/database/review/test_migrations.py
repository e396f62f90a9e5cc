import importlib

from django.apps import apps

from review.models import Opinion, Study
from tests.database.building import draft_study


def test_a_reference_that_0_1_0_stored_gets_its_studys_source(dataset, admin, readers):
    study = draft_study(dataset, admin)
    Study.objects.update(reference="readers")
    Opinion.objects.filter(case=study.cases.first()).update(reference=False)
    migration = importlib.import_module("review.migrations.0002_references_and_searches")
    migration.name_the_sources(apps, None)
    assert list(Opinion.objects.values_list("reference_source", flat=True)) == [
        "readers",
        *[""] * 5,
    ]
