"""A fetch among the site's other work."""

import datetime

import pytest
from django.conf import settings
from django.core.management import CommandError
from django.utils import timezone

from catalog import removal, undoing
from catalog.datasets import create_dataset
from catalog.fetching import fetches
from catalog.fetching.requesting import start_fetch
from corpus.inventory import counts_of
from corpus.models import Image, LoggedDelivery
from jobs.claims import claim_job, ready_jobs
from jobs.dispatch import cancel, run_job
from jobs.models import Job
from tests.archives import pair, radiograph
from tests.database import building
from tests.database.building import client_of, member, run_jobs, url
from tests.database.catalog.fetching.steps import fetch, fill, import_table, views
from tests.database.curation.cohorts.making import make_cohort


def test_without_an_archive_the_command_and_the_page_say_how_to_set_one(dataset, admin):
    with pytest.raises(CommandError, match="READROOM_DICOMWEB_URL"):
        fetch()
    assert "No archive is set up" in client_of(admin).get(url("fetch", dataset)).text


def test_only_the_cohort_is_fetched_and_nothing_twice(dataset, archive):
    fill(dataset, archive, 4)
    make_cohort(dataset, "Two", ids=["A1", "A3"])
    assert (fetch("--cohort", "two"), sorted(views())) == ((4, {}), ["A1", "A3"])
    assert (fetch("--cohort", "two"), len(archive.asked)) == ((0, {}), 4)
    assert (fetch(), len(archive.asked), counts_of(dataset).images) == ((4, {}), 8, 8)


def test_two_people_start_one_fetch_and_see_no_secret(dataset, archive, admin, monkeypatch):
    monkeypatch.setenv("READROOM_DICOMWEB_URL", archive.url.replace("//", "//me:hush@"))
    fill(dataset, archive, 3)
    cohort = make_cohort(dataset, "One", ids=["A1"])
    client, address = client_of(admin), f"{url('fetch', dataset)}?cohort={cohort.pk}"
    pages = [client.get(address).text]
    assert "<strong>1</strong> exam has no" in pages[0]
    led_to = client.post(address).url
    other = client_of(member(dataset, "other", "admin"))
    source = other.post(url("api-fetch", dataset), {"cohort": cohort.pk}, "application/json").json()
    assert led_to == url("import", dataset, source["id"])
    preview = other.get(url("api-fetch", dataset), {"cohort": cohort.pk}).json()
    host = archive.url.removesuffix("/dicom-web")
    assert preview == {"archive": host, "exams": 1, "under_way": source["id"]}

    run_job(source["job"]["id"])
    pages += [client.get(each).text for each in (led_to, address)]
    assert "<strong>2</strong> images added" in pages[1] and "nothing to fetch" in pages[2]
    assert archive.asked[0].headers["Authorization"] == "Basic bWU6aHVzaA=="
    assert "hush" not in f"{pages} {list(Job.objects.values())} {list(dataset.imports.values())}"


def test_an_undo_leaves_the_exams_as_they_were(
    dataset, archive, admin, django_capture_on_commit_callbacks
):
    import_table(dataset, {"exam_id": "A1", "patient_id": "p1"}, {"exam_id": "A2"})
    archive.store(*pair("A1", "p1", PatientAge="050Y"), *pair("A2", "p1"))
    exams = dataset.exams.order_by("pk").values(
        "pk", "study_uid", "age", "attributes", "patient__pseudonym", "patient__split"
    )
    before = list(exams.all())
    assert fetch() == (4, {})
    files = [image.file for image in Image.objects.all()]
    job = undoing.request_undo(dataset.imports.first(), admin)
    with django_capture_on_commit_callbacks(execute=True):
        run_job(job.pk)
    assert (list(exams.all()), views(), LoggedDelivery.objects.count()) == (before, {}, 0)
    assert not any(file.exists() for file in files)


def test_a_removed_patients_images_are_erased_and_do_not_come_back(
    dataset, archive, admin, django_capture_on_commit_callbacks
):
    fill(dataset, archive, 2)
    import_table(dataset, {"exam_id": "not-there", "patient_id": "p1"})
    assert list(fetch()[1]) == ["not-there"]
    files = [image.file for image in Image.objects.filter(exam__source_id="A1")]
    job = removal.request_removal(removal.find_patient(dataset, "p1"), admin)
    with django_capture_on_commit_callbacks(execute=True):
        run_job(job.pk)
    assert files and not any(file.exists() for file in files)
    assert "not-there" not in dataset.imports.first().rejections.get().item

    import_table(dataset, {"exam_id": "unnamed"})
    archive.store(*pair("unnamed", "p1"))
    images, rejected = fetch()
    assert (images, "was removed" in rejected["unnamed"]) == (0, True)


def test_the_cases_of_an_open_study_keep_their_images(dataset, archive, admin):
    building.ingest_for_study(dataset)
    readers = [member(dataset, name, "reader") for name in ("one", "two")]
    study = building.open_study(dataset, admin, readers)
    shown = Image.objects.filter(exam__cases__study=study).values()
    before = list(shown.all())
    import_table(dataset, {"exam_id": "new"})
    for exam in dataset.exams.all():
        archive.store(radiograph(exam.source_id, ""))
    assert (fetch(), list(shown.all())) == ((1, {}), before)


def test_an_exam_that_gets_images_meanwhile_takes_no_more(
    dataset, archive, monkeypatch, django_capture_on_commit_callbacks
):
    import_table(dataset, {"exam_id": "overtaken"})
    archive.store(*pair("overtaken", "p1"))
    copies = set(settings.READROOM_HOME.glob("images/*/*"))
    store = fetches.store_fetched

    def after_an_import(source, batch):
        building.ingest(dataset, [{"exam_id": "overtaken", "frontal": 1}])
        store(source, batch)

    monkeypatch.setattr(fetches, "store_fetched", after_an_import)
    with django_capture_on_commit_callbacks(execute=True):
        assert (fetch(), views()) == ((0, {}), {"overtaken": ["frontal"]})
    assert set(settings.READROOM_HOME.glob("images/*/*")) == copies


def test_a_fetch_keeps_to_its_hours_and_holds_no_worker_between(dataset, archive, monkeypatch):
    monkeypatch.setenv("READROOM_DICOMWEB_HOURS", "19:00-06:30")
    monkeypatch.setenv("READROOM_DICOMWEB_REQUESTS", "1")
    fill(dataset, archive, 6)
    day = datetime.datetime(2100, 1, 1, tzinfo=datetime.UTC)
    clock = [day.replace(hour=12)]
    monkeypatch.setattr(timezone, "localtime", lambda: clock[-1])
    job = start_fetch(dataset, None, None).job

    def run_now():
        Job.objects.update(not_before=None)
        run_job(job.pk)
        job.refresh_from_db()

    run_now()
    assert (job.not_before, archive.asked, list(ready_jobs())) == (day.replace(hour=19), [], [])
    assert "from 19:00 to 06:30" in job.waiting_for

    clock.append(day.replace(hour=6, minute=29))
    archive.fault = lambda asked, answer: clock.append(day.replace(hour=6, minute=30)) or answer
    run_now()
    assert (job.state, sorted(views())) == ("queued", ["A0", "A1"])

    clock.append(day.replace(hour=23))
    archive.fault = lambda asked, answer: answer
    run_now()
    assert (job.result["images"], len(archive.retrievals)) == (12, 6)


def test_two_datasets_take_turns_at_the_archive(dataset, archive, admin):
    other = create_dataset("Other", None)
    fill(dataset, archive, 1)
    import_table(other, {"exam_id": "A0", "patient_id": "p0"})
    first, second = (start_fetch(each, None, None).job for each in (other, dataset))
    claim_job(first.pk)
    run_jobs(may_fail=True)
    second.refresh_from_db()
    assert ("another fetch" in second.waiting_for, archive.asked) == (True, [])

    cancel(first, None)
    Job.objects.update(not_before=None)
    run_job(second.pk)
    assert views() == {"A0": ["frontal", "lateral"]}
