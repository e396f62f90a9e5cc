import hashlib

from review import studies
from review.models import Study
from tests.database.building import client_of, draft_study, grade, member, run_jobs, url
from tests.database.review.steps import address, close, drawn, hidden, text_of
from tests.database.review.trials import open_trial, part, vendor
from tests.database.validation.reports.validating import upload, validate
from tests.database.validation.scores.scoring import import_scores


def test_the_protocol_stays_under_its_fingerprint_and_each_change_is_listed_once(
    dataset, admin, readers
):
    study = open_trial(dataset, admin, "ab", outside_model=vendor(dataset), design="crossover")
    client = client_of(admin)
    page = address("amend-study", study)
    form = {
        "seen": hidden(client.get(page), "seen"),
        "washout_days": 14,
        f"years-{part(study, 'a').pk}": 7,
        "reason": "A reader leaves in March",
    }
    client.post(page, form)
    assert "Washout now 14 days" in text_of(client.post(page, form | {"washout_days": 3}))
    noted = {"reason": "Broken", "note": "A monitor was swapped.", "washout_days": 14}
    for _ in range(2):
        conduct = client.post(address("api-study-conduct", study), noted, "application/json").json()
    assert [each["description"] for each in conduct["deviations"]] == [
        "The washout was changed from 28 to 14 days.",
        "The experience of a was changed from “not given” to “7 years”.",
        "A monitor was swapped.",
    ]
    close(study)
    late = client.post(
        address("api-study-conduct", study), noted | {"washout_days": 1}, "application/json"
    )
    assert (late.status_code, Study.objects.get().washout_days) == (409, 14)

    file = client.get(address("study-protocol", study))
    assert hashlib.sha256(file.content).hexdigest() == conduct["fingerprint"]
    protocol = file.json()
    assert (protocol["washout_days"], protocol["primary_endpoint"]) == (28, "auc")
    assert sorted(person["aided_first"] for person in protocol["people"]) == [False, True]
    assert b"exam-" not in file.content
    results = text_of(client.get(address("study-results", study)))
    assert conduct["fingerprint"] in results and "Reason: A reader leaves in March" in results


def test_a_draft_warns_of_cases_that_were_read_or_used_before(dataset, admin, readers):
    first, second = vendor(dataset, "First"), vendor(dataset, "Second")
    earlier = open_trial(dataset, admin, "ab", outside_model=first)
    for position in range(2):
        grade(part(earlier, "a"), position, "absent")
    close(earlier)
    truths = "exam_id,cardiomegaly\ntest-exam-0,1\ntest-exam-1,0\ntest-exam-2,0\ntrain-exam-0,1"
    validate(first, kind="upload", reference=upload(dataset, truths).reference)
    browser = member(dataset, "browser", "reader", "curator")
    client_of(browser).get(url("exam", dataset, dataset.exams.get(source_id="test-exam-5").pk))

    study = draft_study(dataset, admin, outside_model=second, randoms=12)
    for user in (*readers, browser):
        studies.assign(study, admin, user, years_of_experience=3)
    cautions = client_of(admin).get(address("api-study-conduct", study)).json()["cautions"]
    assert [each.partition(" before")[0] for each in cautions[:2]] == [
        "a has met 2 of the cases",
        "browser has met 1 of the cases",
    ]
    [used] = cautions[2:]
    assert used.startswith(
        "6 of the cases tested a model in the study “Hearts”. "
        "3 of the cases were in validations of First."
    )
    studies.open_study(study, admin)
    assert Study.objects.get(pk=study.pk).protocol["cautions"] == cautions
    assert list(study.readers.values_list("seen_before", flat=True)) == [2, 0, 0, 1]
    alongside = open_trial(dataset, admin, "cd", title="Alongside").protocol["cautions"]
    assert alongside[0].startswith("c also takes part in the open study “Hearts”, which has 6 of")


def test_an_outside_model_is_tested_on_its_own_table_failures_included(dataset, admin, readers):
    table = "exam_id,cardiomegaly\ntest-exam-0,8.5\ntest-exam-1,-2\ntest-exam-2,\ntrain-exam-0,1"
    model = import_scores(dataset, table)
    client = client_of(admin)
    design = {"title": "Vendor", "findings": ["cardiomegaly"], "model": model.pk}
    draft = client.post(url("api-studies", dataset), design, "application/json").json()
    run_jobs(may_fail=True)
    study = Study.objects.get()
    assert "has no threshold for cardiomegaly" in study.job.error
    question = address("api-question", study, draft["questions"][0]["id"])
    client.put(question, {"pattern": "cardiomegaly", "threshold": 4}, "application/json")
    run_jobs()
    assert sorted(drawn(study)) == ["test-exam-0", "test-exam-1", "test-exam-2"]
    assert [each.score for each in study.questions.get().opinions.all()] == [8.5, -2, None]
    page = text_of(client.get(address("study", study)))
    assert "Vendor lacks a score for 1 of the cases" in page
    assert "12 with a frontal image; 3 of those in the model" in page


def test_a_changed_design_does_not_keep_an_endpoint_that_it_cannot_have(dataset, admin, readers):
    model = vendor(dataset)
    study = draft_study(dataset, admin, outside_model=model)

    def change(**design):
        body = {"title": "Hearts", "findings": ["cardiomegaly"], **design}
        answer = client_of(admin).put(address("api-study", study), body, "application/json")
        if answer.status_code != 202:
            return answer.json()["error"]["message"]
        return client_of(admin).get(address("api-study-conduct", study)).json()["primary_endpoint"]

    assert change(design="crossover").startswith("AUC for cardiomegaly: readers with the model")
    assert change(primary_endpoint="time", endpoint_margin=5).endswith("margin of 5 seconds.")
    assert change(design="unaided", findings=["mass"]).startswith("Agreement rate for mass: the")
    assert change(primary_comparison="aid").startswith("Only the sequential and cross-over")
    assert change(design="concurrent", model=None).endswith("so it needs a model.")
