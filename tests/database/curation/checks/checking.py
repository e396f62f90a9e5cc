from django.core.files.uploadedfile import SimpleUploadedFile

from curation.checks.drawing import start_check
from curation.checks.models import LabelCheck
from curation.checks.reading import close_check, save_reading
from tests.database.building import run_jobs


def draw(dataset, by, **design):
    check = start_check(LabelCheck(dataset=dataset, **{"name": "First", "seed": 1, **design}), by)
    run_jobs()
    return LabelCheck.objects.get(pk=check.pk)


def read_and_close(check, user, by_text):
    for sampled in check.sample.all():
        save_reading(sampled, user, by_text.get(sampled.report.text, {}))
    close_check(check, user)
    check.refresh_from_db()
    return check


def table(text):
    return SimpleUploadedFile("reference.csv", text.encode())
