"""What a blinded reader can get does not depend on the withheld data, even if they are an admin."""

import contextlib
import datetime
import difflib
import json
import re

import pytest
from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, models

from curation.labels.searches import create_search
from tests.database import building
from tests.database.building import client_of, patients_in
from tests.database.loop.walking import rolled_back
from tests.routes import addresses
from training.models import Run

ONE_TIME_VALUES = re.compile(
    rb'name="(?:csrfmiddlewaretoken|form_key|seed|initial-seed)" value="\w*"'
)
ORDERS = ("coverage", "frequency", "unsure", "disputes")
QUERIES = {
    "exams": ["?search=zebra", "?search=cardiomegaly", "?finding=mass", "?split=test"],
    "sentences": ["?search=zebra", "?state=undecided", "?finding=pneumothorax"],
}
AS_THEY_WERE = ["Mild cardiomegaly.", "No cardiomegaly.", "The lungs are clear."]


def same_reports():
    return [f"{AS_THEY_WERE[n % 3]} Zebra stripes are normal." for n in range(12)]


def other_reports():
    """More exams, other findings, new sentences, and visible sentences in other numbers."""
    return [
        f"The lungs are clear. Large pneumothorax {n}. Zebra hoof {n} is normal. Okapi mass."
        for n in range(15)
    ]


@pytest.fixture
def read_after(world):
    """Everything that a user can read, once the test split has been given these reports."""

    def read(user, reports, share_of_results):
        dataset, admin = world.dataset, world.people["admin"]
        with rolled_back(), scaled_test_results(world.run, share_of_results):
            restart_ids()
            rows = [
                {
                    "exam_id": f"test-exam-{n}",
                    "patient_id": patient,
                    "report": text,
                    "frontal": 24 + n,
                }
                for (n, text), patient in zip(enumerate(reports), patients_in("test"), strict=False)
            ]
            building.ingest(dataset, rows)
            mass = dataset.findings.get(key="mass")
            search = create_search(dataset, admin, mass, "clear, okapi")
            label_set = building.build_labels(dataset, trust="suggestions")
            stop_the_clock()
            return dict(answers(client_of(user), world, label_set, search))

    return read


def test_changing_only_withheld_data_changes_no_byte_for_a_blinded_reader(world, read_after):
    first = read_after(world.both, same_reports(), 1)
    second = read_after(world.both, other_reports(), 0.5)
    leaks = [difference(key, first[key], second[key]) for key in first if first[key] != second[key]]
    assert not leaks, "\n".join(leaks)
    assert sum(answer.startswith(b"200") for answer in first.values()) > 60


def test_the_same_change_shows_to_someone_who_is_not_blinded(world, read_after):
    first = read_after(world.people["curator"], same_reports(), 1)
    second = read_after(world.people["curator"], other_reports(), 0.5)
    changed = {name for name, address in first if first[name, address] != second[name, address]}
    assert changed >= {"dataset", "sentences", "tagging-progress", "label-set", "api-rules"}


def answers(client, world, label_set, search):
    dataset = world.dataset
    visible_exam = dataset.exams.get(source_id="train-exam-2")
    other_objects = {
        "label_set_id": label_set.pk,
        "search_id": search.pk,
        "job_id": label_set.job_id,
        "exam_id": visible_exam.pk,
        "sentence_id": building.sentence(dataset, "The lungs are clear.").pk,
        "study_id": world.closed.pk,
        "question_id": world.closed.questions.get().pk,
    }
    wanted = {*addresses(world.values), *addresses(world.values, **other_objects)}
    for job in dataset.jobs.all():
        wanted |= {pair for pair in addresses(world.values, job_id=job.pk) if "/jobs/" in pair[1]}
    for name, address in sorted(wanted):
        queries = ["", *QUERIES.get(name.removeprefix("api-"), [])]
        if name.startswith("compar"):
            other = world.run.pk if "/runs/" in address else world.values["label_set_id"]
            queries = [f"?with={other}"]
        for query in queries:
            with rolled_back():
                yield (name, address + query), whole(client.get(address + query))
    for order in ORDERS:
        for name, body in (
            ("next-sentences", {"selection": {"order": order}}),
            ("api-queue", {"order": order}),
        ):
            with rolled_back():
                address = building.url(name, dataset)
                yield (name, order), whole(client.post(address, body, "application/json"))


def whole(response):
    body = ONE_TIME_VALUES.sub(b"", response.getvalue())
    # Matplotlib draws the ids in a chart at random.
    if response.get("Content-Type") == "image/svg+xml":
        body = re.sub(rb"\b[mp][0-9a-f]{10}\b", b"", body)
    del response["Content-Length"]
    return b"%d\n%b\n%b" % (response.status_code, response.serialize_headers(), body)


def difference(key, first, second):
    lines = (
        each.decode(errors="replace").replace('","', '",\n"').splitlines()
        for each in (first, second)
    )
    changes = [
        line[:200]
        for line in difflib.unified_diff(*lines, n=0)
        if line[:2] not in ("@@", "--", "++")
    ]
    return "\n    ".join([str(key), *changes[:10]])


def restart_ids():
    """PostgreSQL does not roll its sequences back."""
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), apps.get_models()):
            cursor.execute(statement)


def stop_the_clock():
    moment = datetime.datetime(2026, 1, 1, tzinfo=datetime.UTC)
    for model in apps.get_models():
        for field in model._meta.concrete_fields:
            if isinstance(field, models.DateTimeField):
                model._base_manager.exclude(**{field.name: None}).update(**{field.name: moment})


@contextlib.contextmanager
def scaled_test_results(run, share):
    """As if the run had met other test exams. Training it again would take too long."""

    def scaled(value):
        if isinstance(value, dict):
            return {name: scaled(inner) for name, inner in value.items()}
        if isinstance(value, list):
            return [scaled(inner) for inner in value]
        return value * share if isinstance(value, float) else value

    file = run.folder.results
    stored = file.read_text()
    file.write_text(json.dumps(scaled(json.loads(stored))))
    Run.objects.filter(pk=run.pk).update(summary=scaled(run.summary))
    type(run.job).objects.filter(pk=run.job_id).update(result=scaled(run.job.result))
    try:
        yield
    finally:
        file.write_text(stored)
