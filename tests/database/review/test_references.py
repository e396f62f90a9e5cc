import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from review import references, tables
from tests.database.building import client_of, grade, open_study, run_jobs
from tests.database.review.steps import address, close, hidden, text_of


@pytest.fixture
def study(dataset, admin, readers):
    """Its readers both call the first four cases present, and dispute the last two."""
    study = open_study(dataset, admin, readers[:2])
    first, second = study.assignments.all()
    for number, case in enumerate(study.cases.all()):
        grade(first, first.order.index(case.pk), "present")
        grade(second, second.order.index(case.pk), "present" if number < 4 else "absent")
    close(study)
    return study


def table(study, truths):
    """`truths` is by the case's place in the study."""
    exams = list(study.cases.values_list("exam__source_id", flat=True))
    lines = [f"{exams[number]};Cardiomegaly;{truth}\n" for number, truth in truths.items()]
    return {
        "file": SimpleUploadedFile("truth.csv", "".join(["Case;Finding;Truth\n", *lines]).encode())
    }


def reference_of(study):
    return list(study.questions.get().opinions.values_list("reference", flat=True))


def confirmation(page):
    return {name: hidden(page, name) for name in ("confirmed", "seen")}


def test_an_adjudicated_reference_gives_accuracy_and_is_flagged_while_any_of_it_stays(study, admin):
    references.adjudicate(study, admin, {references.disputes(study, admin)[0].opinion.pk: False})
    run_jobs()
    study.refresh_from_db()
    [result] = tables.results_of(study, admin)
    assert [(row.sensitivity_cases, row.specificity) for row in result.accuracy] == [(4, 0), (4, 1)]
    client = client_of(admin)
    client.post(address("upload-reference", study), table(study, {0: 1, 5: 0}))
    run_jobs()
    page = text_of(client.get(address("study-results", study)))
    assert "2 were uploaded" in page
    assert "4 were made from this study's own readers, which flatters them" in page


def test_a_second_upload_keeps_the_rest_asks_before_it_replaces_and_keeps_what_it_replaced(
    study, admin
):
    client = client_of(admin)
    route = address("upload-reference", study)
    client.post(route, table(study, {0: 1, 1: 0, 2: 1}))
    client.post(route, table(study, {2: "", 3: 0}))
    assert reference_of(study) == [True, False, True, False, None, None]

    asked = client.post(route, table(study, {0: 0, 1: "cannot assess", 4: 1}))
    assert "Replace 2 reference answers?" in text_of(asked)
    assert reference_of(study) == [True, False, True, False, None, None]
    client.post(route, confirmation(asked))
    client.post(route, confirmation(asked))
    assert reference_of(study) == [False, None, True, False, True, None]

    kept = client.get(address("replaced-references", study)).getvalue()
    client.post(address("api-reference", study), {"file": SimpleUploadedFile("kept.csv", kept)})
    assert reference_of(study) == [True, False, True, False, True, None]


def test_a_confirmation_that_a_colleague_overtook_asks_again(study, admin):
    client = client_of(admin)
    route = address("upload-reference", study)
    client.post(route, table(study, {0: 1}))
    asked = client.post(route, table(study, {0: 0, 1: 0}))
    client.post(route, table(study, {1: 1}))
    assert "Replace 2 reference answers?" in text_of(client.post(route, confirmation(asked)))
    assert reference_of(study)[:2] == [True, True]


def test_the_api_reports_what_it_replaced(study, admin):
    client = client_of(admin)
    client.post(address("api-reference", study), table(study, {0: 0, 5: 1}))
    nothing = {"present": [], "absent": []}
    answer = client.post(address("api-disputes", study), nothing, "application/json").json()
    exam = study.cases.first().exam.source_id
    assert answer["replaced"] == [
        {"case": exam, "finding": "cardiomegaly", "was": False, "now": True}
    ]
    assert (answer["added"], answer["job"]["state"]) == (3, "queued")
    assert reference_of(study) == [True, True, True, True, None, True]


def test_a_stale_adjudication_saves_nothing_and_keeps_the_choices(study, admin):
    client = client_of(admin)
    route = address("adjudicate", study)
    seen = hidden(client.get(route), "seen")
    first, second = (dispute.opinion.pk for dispute in references.disputes(study, admin))
    client.post(route, {f"truth-{first}": 1, "seen": seen})
    choices = {f"truth-{first}": 0, f"truth-{second}": 0}
    refused = client.post(route, {**choices, "seen": seen})
    assert reference_of(study)[4:] == [True, None]
    assert [row.chosen for row in refused.context["rows"]] == [False, False]
    asked = client.post(route, {**choices, "seen": hidden(refused, "seen")})
    client.post(route, confirmation(asked))
    assert reference_of(study)[4:] == [False, False]
