"""Every route against every role, and against a reader under embargo who is an admin too."""

import itertools
import re

import pytest
from django.db import connection, transaction
from django.db.models import TextField, Value
from django.db.models.functions import Concat
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from accounts.models import Dataset, Role, User
from catalog.datasets import create_dataset
from corpus.models import Exam, Image, Import, Report, Sentence
from curation.models import Finding, Rule
from jobs.models import Job
from review.models import Grade, Question, Study
from tests.database import building
from tests.database.building import client_of, member
from tests.routes import CHANGED_BY_ADMINS, NEEDS, PUBLIC, SIGNED_IN, addresses, routes

METHODS = ("get", "post", "put", "patch", "delete")


def request(client, method, address):
    """With whatever it changed rolled back."""
    with transaction.atomic():
        response = getattr(client, method)(address)
        response.body = response.getvalue()
        transaction.set_rollback(True)
    return response


def test_every_route_is_listed():
    assert {name for name, _ in routes()} == PUBLIC | SIGNED_IN | NEEDS.keys()


@pytest.mark.usefixtures("blank_charts")
@pytest.mark.parametrize("role", Role.values)
def test_each_role_reaches_its_own_routes_and_no_others(world, role):
    client, holds = client_of(world.people[role]), {role, "curator"} if role == "admin" else {role}
    for name, address in addresses(world.values):
        for method in METHODS:
            needs = {"admin"} if name in CHANGED_BY_ADMINS and method != "get" else NEEDS[name]
            status = request(client, method, address).status_code
            assert status == 405 or (status == 403) == holds.isdisjoint(needs), (name, method)


def test_strangers_are_sent_to_sign_in_and_other_datasets_objects_do_not_exist(world):
    outsider = client_of(member(create_dataset("Other", None), "outsider", *Role.values))
    for name, address in addresses(world.values):
        for method in METHODS:
            stranger = request(Client(), method, address)
            assert (
                stranger.status_code == 401
                if "/api/" in address
                else stranger.url.startswith("/sign-in/")
            ), name
            assert request(outsider, method, address).status_code in (404, 405), name
            if re.search(r"/\d+/", address):
                borrowed = address.replace("/ward/", "/other/")
                # The API checks a body before it looks for the object.
                refusals = (404, 405, 400) if "/api/" in address and method != "get" else (404, 405)
                assert request(outsider, method, borrowed).status_code in refusals, name


def test_every_write_needs_a_csrf_token(world):
    client = Client(enforce_csrf_checks=True)
    client.force_login(world.both)
    for _, address in [*addresses(world.values), *((name, reverse(name)) for name in SIGNED_IN)]:
        # The API takes no cookie at all.
        assert client.post(address).status_code == (401 if "/api/" in address else 403), address


def test_every_page_of_a_closed_study_opens(world):
    client = client_of(world.people["admin"])
    for name, address in addresses(
        world.values, study_id=world.closed.pk, question_id=world.closed.questions.get().pk
    ):
        if name == "study-endpoint":  # That chart compares with a model, and this study has none.
            continue
        if name.startswith("study-") or name in ("grades", "adjudicate", "question"):
            assert request(client, "get", address).status_code == 200, name


def test_a_reader_learns_nothing_of_the_test_split_by_any_route_even_as_an_admin(world):
    secrets = (b"test-exam", b"Zebra", b"2 positive", b"mean AUC", b'"no_finding"')
    first_set, seen = world.dataset.label_sets.last().pk, set()
    sighted, blind = client_of(world.people["admin"]), client_of(world.both)
    for name, address in addresses(world.values):
        other = world.run.pk if "/runs/" in address else first_set
        queries = ["", "?search=zebra"] if name.endswith(("exams", "sentences")) else [""]
        for query in [f"?with={other}"] if name.startswith("compar") else queries:
            shown = request(sighted, "get", address + query).body
            seen |= {secret for secret in secrets if secret in shown}
            response = request(blind, "get", address + query)
            everything = response.body + response.serialize_headers()
            assert not [secret for secret in secrets if secret in everything], name
            if not query and name in (
                "exam",
                "exam-image",
                "sentence",
                "finding-curves",
                "grades",
                "question",
                "heat-maps",
                "api-exam",
                "api-preview",
                "api-hits",
            ):
                assert response.status_code in (403, 404), name
    assert seen == set(secrets)

    queue = building.url("next-sentences", world.dataset)
    for selection in ({}, {"sentence": world.values["sentence_id"]}, {"order": "frequency"}):
        assert (
            b"Zebra" not in blind.post(queue, {"selection": selection}, "application/json").content
        )


def test_markup_stays_text_on_every_page_and_chart(world):
    markup = '<i x="1">$a$</i>'
    dataset = world.dataset
    for model, fields in (
        (Dataset, ["name"]), (Exam, ["source_id"]), (Report, ["text"]), (Sentence, ["text"]),
        (Finding, ["name", "definition"]), (Rule, ["name"]), (Import, ["name"]), (Image, ["name"]),
        (Study, ["title", "instructions"]), (Question, ["name"]), (Grade, ["comment"]),
        (Job, ["error"]), (User, ["username"]),
    ):  # fmt: skip
        model.objects.update(
            **{field: Concat(Value(markup), field, output_field=TextField()) for field in fields}
        )
    for label_set in dataset.label_sets.all():
        label_set.findings = [each | {"name": markup + each["name"]} for each in label_set.findings]
        label_set.save()
    Study.objects.update(
        results=[
            each | {"finding": markup} for each in Study.objects.get(pk=world.closed.pk).results
        ]
    )
    shown = 0
    for person, study in itertools.product(("admin", "reader"), (world.open, world.closed)):
        client = client_of(world.people[person])
        for name, address in addresses(world.values, study_id=study.pk):
            response = request(client, "get", f"{address}?with={world.run.pk}")
            if response.get("Content-Type", "").startswith(("text/html", "image/svg")):
                assert b"<i x=" not in response.body, name
                assert "unsafe" not in response["Content-Security-Policy"] or "svg" in address
                shown += b"&lt;i x=" in response.body
    assert shown > 50


@pytest.mark.usefixtures("blank_charts")
def test_no_page_takes_more_queries_when_it_has_more_to_list(world):
    client, dataset = client_of(world.people["admin"]), world.dataset

    def count_queries():
        newest = building.build_labels(dataset, trust="suggestions").pk
        counts = {}
        for name, address in addresses(world.values, label_set_id=newest):
            other = world.run.pk if "/runs/" in address else world.values["label_set_id"]
            with CaptureQueriesContext(connection) as queries:
                query = f"?with={other}" if name.startswith("compar") else ""
                request(client, "get", address + query)
            counts[name] = len(queries)
        return counts

    def add_exams(numbers):
        rows = [{"exam_id": f"more-{n}", "report": f"Mass {n}.", "frontal": n} for n in numbers]
        building.ingest(dataset, rows)
        for row in rows:
            tagger = member(dataset, row["exam_id"], "curator")
            building.tag(dataset, tagger, row["report"], "mass")

    add_exams(range(500, 502))
    before = count_queries()
    add_exams(range(502, 510))
    assert {name: count for name, count in count_queries().items() if count > before[name]} == {}
