from tests.database.building import (
    build_labels,
    client_of,
    ingest_reports,
    labels_of,
    member,
    tag,
    url,
)


def test_an_admin_cannot_lock_themselves_out(dataset, admin):
    client_of(admin).post(url("change-roles", dataset, admin.pk), {"roles": ["reader"]})
    assert list(admin.memberships.values_list("role", flat=True)) == ["admin"]


def test_a_removed_user_is_locked_out_and_their_tags_still_count(dataset, admin, curator):
    ingest_reports(dataset, "Odd spot.")
    tag(dataset, curator, "Odd spot.", "mass")
    theirs = client_of(curator)
    client_of(admin).post(url("remove-member", dataset, curator.pk))
    assert theirs.get("/datasets/").url.startswith("/sign-in/")
    assert theirs.get("/api/v1/datasets/").status_code == 401
    assert labels_of(build_labels(dataset)) == {"e0": {"mass": 1}}


def test_a_page_left_open_does_not_undo_a_colleagues_change_of_roles(dataset, admin, curator):
    client = client_of(admin)
    [_, row] = client.get(url("people", dataset)).context["rows"]
    member(dataset, "tagger", "admin")
    form = {"roles": ["curator", "reader"], "seen": row.version}
    answer = client.post(url("change-roles", dataset, curator.pk), form)
    assert b"has changed since you opened this page" in answer.content
    assert set(curator.memberships.values_list("role", flat=True)) == {"admin", "curator"}
