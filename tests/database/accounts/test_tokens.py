from django.test import Client

from tests.database.building import (
    client_of,
)


def test_a_token_is_shown_once_and_works_until_it_is_revoked(curator):
    browser = client_of(curator)
    secret = browser.post("/tokens/", {"name": "script"}).context["secret"]
    script = Client(headers={"Authorization": f"Bearer {secret}"})
    assert script.get("/api/v1/datasets/").json()["results"][0]["roles"] == ["curator"]
    assert secret not in browser.get("/tokens/").content.decode() + str(
        list(curator.tokens.values())
    )
    browser.post("/tokens/", {"revoke": curator.tokens.get(name="script").pk})
    assert script.get("/api/v1/datasets/").json()["error"]["code"] == "unauthenticated"
