from curation.models import Tagging
from curation.tagging import overlap
from tests.database.building import client_of, url
from tests.database.curation.helpers import form_on


def test_an_overlap_form_left_open_does_not_undo_a_colleagues_setting(dataset, admin):
    client = client_of(admin)
    left_open = form_on(client.get(url("tagging-progress", dataset)), "overlap_percent")
    overlap.set_overlap(dataset, admin, 30)
    again = client.post(
        url("set-overlap", dataset), {**left_open, "overlap_percent": 10}, follow=True
    )
    assert Tagging.objects.get().overlap_percent == 30
    client.post(url("set-overlap", dataset), form_on(again, "overlap_percent"))
    assert Tagging.objects.get().overlap_percent == 10
