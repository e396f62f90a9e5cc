from tests.database.building import client_of, ingest, patients_in, url
from tests.database.curation.cohorts.making import make_cohort


def test_a_cohort_warns_of_patients_that_a_run_has_seen_in_any_exam(world):
    dataset, client = world.dataset, client_of(world.people["admin"])
    later = {"exam_id": "later", "patient_id": next(patients_in("train")), "report": "Clear."}
    ingest(dataset, [later])
    ids = ["later", "train-exam-1", "validation-exam-0", "test-exam-0"]
    mixed, fair = make_cohort(dataset, ids=ids), make_cohort(dataset, "Fair", splits=["test"])

    assert client.get(url("api-cohort-overlap", dataset, mixed.pk)).json()["results"] == [
        {"run": world.run.pk, "trained_on": 2, "tuned_on": 1}
    ]
    note = url("cohort-overlap", dataset, mixed.pk)
    assert note in client.get(url("cohort", dataset, mixed.pk)).text
    assert "trained on 2 and tuned on 1 of its 4 patients" in " ".join(
        client.get(note).text.split()
    )
    assert not client.get(url("cohort-overlap", dataset, fair.pk)).text.strip()
