from review import studies
from tests.database.building import client_of, draft_study, grade, open_study, run_jobs, url
from tests.database.review.steps import address, close, csv_rows, text_of


def test_pages_exports_and_the_api_agree_with_practice_repeats_a_replacement_and_a_removal(
    dataset, admin, readers
):
    # All 12 exams are drawn: 4 are positive, and 7 that count are fewer than the 9 repeats.
    study = open_study(dataset, admin, readers[:2], positives=2, randoms=5, practice=5, repeats=9)
    positive = (
        study.questions.get().opinions.filter(report=True).exclude(case__pool="practice").count()
    )
    assert positive < 4
    client = client_of(admin)
    page = text_of(client.get(address("study", study)))
    assert "Cases that count 7 in all, of which 2 positive and 5 random" in page
    assert "5 practice cases and 7 hidden repeats. That makes 19 for each reader." in page
    assert f"See its 1 sentence {positive} " in page
    assert "0 of 19" in page

    leaver, stayer = study.assignments.all()
    grade(leaver, 0, "present")
    newcomer = studies.assign(study, admin, readers[2], replaces=leaver)
    for assignment in (stayer, newcomer):
        for position in range(19):
            grade(assignment, position, "absent")
    assert close(study)["positive"] == positive

    gone = study.cases.filter(pool="positive").first().exam
    studies.erase_cases(study, admin, [gone.pk], [gone.source_id])
    assert "out of date" in text_of(client.get(address("study-results", study)))
    run_jobs()
    page = text_of(client.get(address("study-results", study)))
    assert (
        "Cases that count 6 in all, of which 1 positive and 5 random Removed since 1 more" in page
    )
    assert f"cardiomegaly primary 6 {positive - 1} / {7 - positive}" in page
    assert (page.count("17 of 17"), page.count("1 of 17, replaced")) == (2, 1)
    assert "17 of 17 cases" in text_of(client_of(readers[1]).get(url("reading", dataset)))
    in_api = client.get(address("api-study", study)).json()["readers"]
    assert [reader["cases_done"] for reader in in_api] == [1, 17, 17]
    [row] = csv_rows(client.get(address("study-table", study, "agreement")))
    assert (row["cases"], row["positive"], row["missing"]) == ("6", str(positive - 1), "6")
    counted = [
        each for each in csv_rows(client.get(address("grades", study))) if each["counts"] == "1"
    ]
    assert (len(counted), len({each["case"] for each in counted})) == (12, 6)


def test_positive_and_other_add_up_to_the_cases_of_their_row(dataset, admin, readers):
    study = open_study(dataset, admin, readers)
    case = study.cases.filter(pool="positive").first()
    for assignment in study.assignments.all():
        grade(assignment, assignment.order.index(case.pk), "present")
    row = close(study)
    assert (row["cases"], row["positive"], row["other"], row["cases_left_out"]) == (1, 1, 0, 5)


def test_a_draft_shows_no_counts_of_its_earlier_design(dataset, admin, readers):
    study = draft_study(dataset, admin)
    studies.draw_again(study, admin)
    assert "Cases that count" not in text_of(client_of(admin).get(address("study", study)))
