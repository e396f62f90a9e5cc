import pytest

from common.refusal import Refusal
from review import studies
from review.models import Study
from tests.database.building import client_of, draft_study, member, open_study, run_jobs, url
from tests.database.review.steps import address, close, text_of


def test_an_admin_who_has_seen_the_pools_cannot_silently_be_a_reader(dataset, admin, readers):
    study, second = draft_study(dataset, admin), member(dataset, "second", "admin", "reader")
    with pytest.raises(Refusal, match="drawn or seen"):
        studies.assign(study, admin, member(dataset, "lead", "reader"))
    studies.assign(study, admin, admin, knew_pools=True)
    blind = studies.assign(study, admin, second)
    client_of(second).get(url("question", dataset, study.pk, study.questions.get().pk))
    with pytest.raises(Refusal, match="second has drawn or seen"):
        studies.open_study(study, admin)
    studies.unassign(blind, admin)
    studies.assign(study, admin, readers[0])
    studies.open_study(study, admin)
    assert close(study)["reader_aar"][0][0] == "lead (not blind)"


def test_a_reader_learns_only_the_names_of_other_studies_on_their_split(dataset, admin, readers):
    both = member(dataset, "both", "admin", "reader")
    closed = open_study(dataset, admin, readers)
    close(closed)
    failed = Study(dataset=dataset, title="Listed", listed=["no such exam"])
    studies.save_draft(failed, admin, [dataset.findings.get(key="mass")])
    run_jobs(may_fail=True)
    own = open_study(dataset, admin, [both, readers[0]])
    client = client_of(both)

    listed = {
        each["id"]: each for each in client.get(url("api-studies", dataset)).json()["results"]
    }
    assert [each["job"] for each in listed.values()] == [None, None, None]
    assert [each["cases_done"] for each in listed[closed.pk]["readers"]] == [None, None, None]
    assert [each["cases_done"] for each in listed[own.pk]["readers"]] == [0, 0]
    assert "of 6" not in text_of(client.get(address("study", closed)))
    assert "Open the study" in text_of(client.get(address("study", failed)))
    assert "Hearts" not in text_of(client.get(url("agreement", dataset)))
    for route in ("study-results", "api-results", "adjudicate", "api-disputes", "grades"):
        assert client.get(address(route, closed)).status_code == 403
    nothing = {"present": [], "absent": []}
    assert (
        client.post(address("api-disputes", closed), nothing, "application/json").status_code == 403
    )
    moved = {"title": "Mine", "findings": ["mass"], "split": "validation"}
    assert client.put(address("api-study", failed), moved, "application/json").status_code == 403
