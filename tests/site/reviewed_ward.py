"""A dataset of its own, whose model has missed three enlarged hearts."""

from catalog.datasets import create_dataset
from jobs.claims import ready_jobs
from tests.database import building
from tests.database.validation.reports.validating import validate
from tests.database.validation.scores.scoring import import_scores
from tests.site.browsing import PASSWORD

REPORTS = ["Mild cardiomegaly.", "Stable cardiomegaly.", "Cardiomegaly.", "The lungs are clear."]


def fill():
    dataset = create_dataset("Reviewed", None)
    # The site's other dataset has a job that must stay waiting.
    building.ready_jobs = lambda: ready_jobs().filter(dataset=dataset)
    reviewer = building.member(dataset, "reviewer", "curator")
    reviewer.set_password(PASSWORD)
    reviewer.save()
    rows = [{"exam_id": f"e{n}", "report": text, "frontal": n} for n, text in enumerate(REPORTS)]
    building.ingest(dataset, rows)
    building.build_labels(dataset, trust="suggestions")
    table = "exam_id,cardiomegaly\ne0,0.3\ne1,0.1\ne2,0.2\ne3,0.05\n"
    validation = validate(import_scores(dataset, table, thresholds={"": 0.5}))
    print(building.url("review-errors", dataset, validation.pk, "cardiomegaly", "false-negative"))
