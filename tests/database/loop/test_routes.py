"""Every route against every role, and against a reader under embargo who is an admin too."""

import itertools
import re

import pytest
from django.db import transaction
from django.db.models import TextField, Value
from django.db.models.functions import Concat
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from accounts.models import Dataset, Role, User
from catalog.datasets import create_dataset
from corpus.models import Exam, Image, Import, Report, Sentence
from curation.models import Finding, Rule
from jobs.models import Job
from review.models import Grade, Question, Study
from tests.database import building
from tests.database.building import client_of, member

PUBLIC = {"sign-in", "join", "health", "api-schema", "api-docs", "api-missing"}
SIGNED_IN = {"home", "datasets", "password", "sign-out", "tokens", "api-presets", "api-datasets"}
ROLES = {
    "reader": "reading read case-image grade aid sign-off",
    "curator": """exams exam exam-image job-status tagger next-sentences decide tagging-progress
        refresh-queue coverage-chart sentences sentence rules write-rule rule approve-rule
        revoke-rule ontology new-finding export-ontology finding label-sets build-label-set
        label-noise search label-set compare-label-sets positives suspects sort-images
        flagged-images heat-maps""",
    "admin": """imports import people change-roles new-link jobs job cancel-job retry-job
        set-overlap import-ontology finding-fate download-labels runs run run-curves finding-curves
        studies new-study study edit-study question assign-reader unassign-reader open-study
        close-study delete-draft grades upload-reference adjudicate compare-run study-results
        study-roc study-forest study-table agreement agreement-forest agreement-table file-results
        file-forest file-table compare-runs score predictions undo-import rejected removals audit
        export-audit remove-member transfer-tags export-tags datasheet download-run run-finding
        comparison-chart""",
}
API_ROLES = {
    "reader": "assignments worklist case grade aid sign-off",
    "curator": """job exams exam view preview findings finding sentences queue refresh tags undo-tag
        rules rule approve-rule revoke-rule label-sets label-set""",
    "admin": """members member audit jobs cancel-job retry-job imports import preview-import
        start-import undo-import rejections patient fate tag-file labels datasheet runs run model
        comparison predictions studies study question hits readers reader open-study close-study
        results grades reference post-hoc heat-maps disputes grade-files""",
}
METHODS = ("get", "post", "put", "patch", "delete")
NEEDS = {route: {role} for role, routes in ROLES.items() for route in routes.split()}
NEEDS |= {f"api-{route}": {role} for role, own in API_ROLES.items() for route in own.split()}
NEEDS["dataset"] = NEEDS["api-dataset"] = set(Role.values)


def routes(patterns=None, parameters=()):
    for pattern in patterns or get_resolver().url_patterns:
        own = (*parameters, *pattern.pattern.converters)
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, own)
        else:
            yield pattern.name, own


def addresses(world, **other):
    for name, parameters in routes():
        if name in NEEDS:
            yield (
                name,
                reverse(name, kwargs={each: (world.values | other)[each] for each in parameters}),
            )


def request(client, method, address):
    """With whatever it changed rolled back."""
    with transaction.atomic():
        response = getattr(client, method)(address)
        response.body = response.getvalue()
        transaction.set_rollback(True)
    return response


def test_every_route_is_listed():
    assert {name for name, _ in routes()} == PUBLIC | SIGNED_IN | NEEDS.keys()


@pytest.mark.parametrize("role", Role.values)
def test_each_role_reaches_its_own_routes_and_no_others(world, role):
    client, holds = client_of(world.people[role]), {role, "curator"} if role == "admin" else {role}
    for name, address in addresses(world):
        statuses = {request(client, method, address).status_code for method in METHODS} - {405}
        assert statuses == {403} if holds.isdisjoint(NEEDS[name]) else 403 not in statuses, name


def test_strangers_are_sent_to_sign_in_and_other_datasets_objects_do_not_exist(world):
    outsider = client_of(member(create_dataset("Other", None), "outsider", *Role.values))
    for name, address in addresses(world):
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
    for _, address in [*addresses(world), *((name, reverse(name)) for name in SIGNED_IN)]:
        # The API takes no cookie at all.
        assert client.post(address).status_code == (401 if "/api/" in address else 403), address


def test_every_page_of_a_closed_study_opens(world):
    client = client_of(world.people["admin"])
    for name, address in addresses(
        world, study_id=world.closed.pk, question_id=world.closed.questions.get().pk
    ):
        if name.startswith("study-") or name in ("grades", "adjudicate", "question"):
            assert request(client, "get", address).status_code == 200, name


def test_a_reader_learns_nothing_of_the_test_split_by_any_route_even_as_an_admin(world):
    secrets = (b"test-exam", b"Zebra", b"2 positive", b"mean AUC", b'"no_finding"')
    first_set, seen = world.dataset.label_sets.last().pk, set()
    sighted, blind = client_of(world.people["admin"]), client_of(world.both)
    for name, address in addresses(world):
        other = world.run.pk if "/runs/" in address else first_set
        queries = ["", "?search=zebra"] if name.endswith(("exams", "sentences")) else [""]
        for query in [f"?with={other}"] if name.startswith("compar") else queries:
            seen |= {
                secret
                for secret in secrets
                if secret in request(sighted, "get", address + query).body
            }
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
        for name, address in addresses(world, study_id=study.pk):
            response = request(client, "get", f"{address}?with={world.run.pk}")
            if response.get("Content-Type", "").startswith(("text/html", "image/svg")):
                assert b"<i x=" not in response.body, name
                assert "unsafe" not in response["Content-Security-Policy"] or "svg" in address
                shown += b"&lt;i x=" in response.body
    assert shown > 50
