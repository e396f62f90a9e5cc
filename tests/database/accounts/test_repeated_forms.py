from accounts import repeated_forms
from accounts.models import SentForm
from tests.database.building import client_of, member, url


def test_the_same_form_acts_once_and_one_drawn_again_or_changed_acts_too(curator):
    client = client_of(curator)
    for key, name in [("1", "script"), ("1", "script"), ("2", "script"), ("2", "other")]:
        client.post("/tokens/", {"form_key": key, "name": name})
    assert curator.tokens.filter(name="script").count() == 2
    assert curator.tokens.filter(name="other").count() == 1


def test_a_form_that_was_refused_can_be_sent_again(dataset, admin, curator):
    client = client_of(admin)
    address, page = url("change-roles", dataset, curator.pk), url("people", dataset)
    seen = client.get(page).context["rows"][1].version
    form = {"form_key": "1", "roles": ["reader"], "seen": seen}
    member(dataset, "tagger", "admin")
    client.post(address, form, headers={"Referer": page})
    curator.memberships.filter(role="admin").delete()
    client.post(address, form, headers={"Referer": page})
    assert list(curator.memberships.values_list("role", flat=True)) == ["reader"]


def test_a_copy_that_overtakes_the_first_waits_and_does_not_act(curator, monkeypatch):
    client, form = client_of(curator), {"form_key": "1", "name": "script"}
    client.post("/tokens/", form)
    SentForm.objects.update(led_to="")
    monkeypatch.setattr(
        repeated_forms.time, "sleep", lambda _: SentForm.objects.update(led_to="/a/")
    )
    assert client.post("/tokens/", form).url == "/a/"
    assert curator.tokens.filter(name="script").count() == 1
