import pytest
import schemathesis
from django.core import signals
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from django.test import Client
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from accounts.tokens import issue_token
from tests.database.building import client_of, member

WARD = "/api/v1/datasets/ward/"


def test_pages_follow_one_another_and_filters_narrow_them(world):
    client, address, seen = (
        client_of(world.people["curator"]),
        f"{WARD}exams/?split=train&limit=5",
        [],
    )
    while address:
        page = client.get(address).json()
        seen, address = [*seen, [exam["exam_id"] for exam in page["results"]]], page["next"]
    assert [len(each) for each in seen] == [5, 5, 2]
    assert [name for each in seen for name in each] == [f"train-exam-{n}" for n in range(12)]


def test_every_error_has_one_shape(world):
    client = client_of(world.people["curator"])
    tag = {"sentences": [world.values["sentence_id"]], "kind": "positive"}
    answers = {
        "unauthenticated": Client().get(WARD),
        "forbidden": client.get(f"{WARD}runs/"),
        "not_found": client.get(f"{WARD}nothing/"),
        "method_not_allowed": client.delete(WARD),
        "unsupported_media_type": client.post(f"{WARD}tags/", "x", "text/plain"),
        "refused": client.post(f"{WARD}tags/", tag, "application/json"),
        "invalid": client.post(f"{WARD}label-sets/", {"polcy": "any-hit"}, "application/json"),
    }
    for code, answer in answers.items():
        assert (answer.json()["error"]["code"], answer.json()["error"].keys()) == (
            code,
            {"code", "message", "details"},
        )
    assert answers["invalid"].json()["error"]["details"] == {"polcy": "There is no such field."}
    for body in ("[" * 100_000, '"' + "x" * 2**20 + '"', "[]"):
        assert client.post(f"{WARD}tags/", body, "application/json").status_code == 400


@pytest.mark.parametrize("examples", [3, pytest.param(60, marks=pytest.mark.full)])
def test_schemathesis_finds_no_server_error(world, examples):
    schema = schemathesis.openapi.from_dict(Client().get("/api/v1/schema.json").json())
    schema.app = get_wsgi_application()
    reader, admin = world.people["reader"], member(world.dataset, "admin")
    admin.is_superuser = True
    admin.save()
    statuses = set()
    signals.request_started.disconnect(close_old_connections)
    signals.request_finished.disconnect(close_old_connections)
    for operation in (each.ok() for each in schema.get_all_operations()):
        token = issue_token(reader if "/reading/" in operation.path else admin, "fuzzing")
        modes = [
            operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode
        ]

        @settings(
            max_examples=examples, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
        )
        @given(case=st.one_of(modes), real=st.sampled_from([True, True, True, False]))
        def call(token, case, real):
            # Made-up ids alone would get no further than a 404.
            if real:
                case.path_parameters = {name: world.values[name] for name in case.path_parameters}
            with transaction.atomic():
                response = case.call(headers={"Authorization": f"Bearer {token}"})
                transaction.set_rollback(True)
            statuses.add(response.status_code)
            case.validate_response(
                response, checks=[not_a_server_error, response_schema_conformance]
            )

        call(token)
    assert {200, 201, 202, 204, 400, 404, 409} <= statuses
