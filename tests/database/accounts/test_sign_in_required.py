from django.test import Client

from tests.database.building import url


def test_a_form_sent_after_its_session_ended_leads_back_to_its_page(dataset):
    page = url("label-sets", dataset)
    answer = Client().post(
        url("build-label-set", dataset), {"form_key": "1"}, headers={"Referer": page}, follow=True
    )
    assert answer.redirect_chain == [(f"/sign-in/?next={page}", 302)]
    assert b"that was not done" in answer.content


def test_signing_out_twice_does_not_lead_back_to_signing_out():
    assert Client().post("/sign-out/").url == "/sign-in/"
