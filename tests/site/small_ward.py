"""What the tests of the pages' scripts need, without the cost of training a model."""

import json

from catalog.datasets import create_dataset
from jobs.dispatch import create_job
from review.models import Study
from tests.database import building
from tests.database.curation.checks.checking import draw
from tests.site.browsing import PASSWORD

READERS = ("ann", "bob", "cat", "dan", "eve", "fay", "gil")
SIDED = "Small left pleural effusion."
LONG_NAME = (
    "right paratracheal stripe thickening or other abnormal contour of the upper mediastinum"
)


def fill():
    dataset = create_dataset("Ward", None)
    admin = building.member(dataset, "admin", "admin", "curator")
    curator = building.member(dataset, "curator", "curator")
    readers = [building.member(dataset, name, "reader") for name in READERS]
    for user in (admin, curator, *readers):
        user.set_password(PASSWORD)
        user.save()
    building.ingest_for_study(dataset)
    # Enough for several taggers, since each holds a few sentences ahead.
    reports = [f"{each.name}." for each in dataset.findings.all()]
    building.ingest_reports(dataset, SIDED, *reports)
    building.build_labels(dataset, trust="suggestions")
    plain = building.open_study(dataset, admin, readers)
    crowded = building.open_study(dataset, admin, readers[:2], title=f"Reading for {LONG_NAME}")
    question = crowded.questions.get()
    question.name, question.definition = LONG_NAME, f"Any {LONG_NAME}. " * 3
    question.save()
    question.pk, question.finding = None, dataset.findings.get(key="mass")
    question.save()
    Study.objects.filter(pk=crowded.pk).update(design="sequential")
    check = draw(dataset, admin, size=3)
    job = create_job("analyse-file", dataset, admin)
    tagger = building.url("tagger", dataset)
    paths = {
        "plain": building.url("read", dataset, plain.pk),
        "crowded": building.url("read", dataset, crowded.pk),
        "tagger": tagger,
        "check": building.url("next-report", dataset, check.pk),
        "sided": f"{tagger}?sentence={building.sentence(dataset, SIDED).pk}",
        "people": building.url("people", dataset),
        "job": building.url("job", dataset, job.pk),
    }
    print(json.dumps(paths))
