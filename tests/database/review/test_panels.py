import pytest

from common.refusal import Refusal
from corpus.embargoes import withheld_splits
from review import grading, studies
from review.panels import Basis, Ruling, rule_on
from review.worklists import worklist
from tests.database.building import client_of, draft_study, grade, member
from tests.database.review.steps import address, close, csv_rows, text_of
from tests.database.review.trials import open_trial, part, read_sitting

ANSWERS = {"y": "present", "n": "absent", "u": "cannot assess"}


def read_as(study, name, letters):
    """One letter for each case, in the order of their ids."""
    said = dict(zip(study.cases.values_list("pk", flat=True), letters, strict=True))
    read_sitting(part(study, name), lambda case: {"answer": ANSWERS[said[case]]})


def reference(study):
    return list(study.questions.get().opinions.values_list("reference", flat=True))


def test_a_majority_is_of_all_seats():
    unsettled = Ruling(Basis.UNSETTLED, None)
    assert rule_on(["present"], 3, "majority") == unsettled
    assert rule_on(["present", "present", "absent", "absent"], 4, "majority") == unsettled
    assert rule_on(["absent", "absent"], 3, "majority") == Ruling(Basis.MAJORITY, False)
    assert rule_on(["absent", "absent"], 3, "adjudication") == unsettled


def test_the_panels_majority_is_the_reference_and_it_is_no_reader(dataset, admin, readers):
    study = open_trial(dataset, admin, "ab", "pqr", panel_rule="majority")
    assert withheld_splits(part(study, "p").user, dataset) == {"test"}
    for name, letters in zip(
        "abpqr", ["nnnnnn", "nnnnnn", "yynnyu", "yynynu", "ynnnuy"], strict=True
    ):
        read_as(study, name, letters)
    assert reference(study) == [None] * 6
    result = close(study)
    assert reference(study) == [True, True, False, False, None, None]
    assert [name for name, _ in result["reader_aar"]] == ["a", "b"]
    client = client_of(admin)
    assert (
        "2 were unanimous, 2 by majority and 0 adjudicated. It gave no reference for 1 that could "
        "not be assessed and 1 that stayed unsettled."
    ) in text_of(client.get(address("study-results", study)))
    rows = csv_rows(client.get(address("grades", study)))
    assert {(row["role"], row["counts"]) for row in rows} == {("reader", "1"), ("panel", "0")}
    assert "comes from its panel" in text_of(client.get(address("adjudicate", study), follow=True))


def test_the_adjudicator_gets_only_the_disputes_once_the_panel_has_finished(
    dataset, admin, readers
):
    study = open_trial(
        dataset, admin, "ab", "pq", "judge", panel_rule="adjudication", panel_sees_report=True
    )
    judge = client_of(part(study, "judge").user)
    read_as(study, "p", "yynnyn")
    assert "once every member has signed off" in text_of(judge.get(address("read", study)))
    with pytest.raises(Refusal, match="left you none"):
        grading.sign_off(part(study, "judge"))
    read_as(study, "q", "ynynyn")
    disputes = worklist(part(study, "judge"))["disputes"]
    shown = [[each["answer"] for each in dispute["answers"]] for dispute in disputes]
    assert shown == [["absent", "present"]] * 2
    exam = study.cases.get(pk=part(study, "judge").order[0]).exam
    assert judge.get(address("api-case-report", study, 0)).json() == {
        "report": exam.reports.get().text
    }
    refused = client_of(readers[0]).get(address("api-case-report", study, 0))
    assert "without their reports" in refused.json()["error"]["message"]
    read_as(study, "judge", "-ny---")
    close(study)
    assert reference(study) == [True, False, True, False, True, False]
    assert study.deviations.get().description.endswith("signed off: a, b.")


def test_a_replaced_members_answers_have_no_vote(dataset, admin, readers):
    study = open_trial(dataset, admin, "ab", "pq", panel_rule="majority")
    for position in range(6):
        grade(part(study, "p"), position, "present")
    studies.assign(study, admin, readers[2], replaces=part(study, "p"))
    read_as(study, "c", "nnnnnn")
    read_as(study, "q", "yyynnn")
    close(study)
    assert reference(study) == [None, None, None, False, False, False]


def test_no_one_is_both_reader_and_panel_and_a_study_names_whom_it_lacks(dataset, admin, readers):
    study = draft_study(dataset, admin, panel_rule="adjudication", groups=2)
    for reader in readers:
        studies.assign(study, admin, reader)
    with pytest.raises(Refusal, match="already a reader"):
        studies.assign(study, admin, readers[0], role="panel")
    studies.assign(study, admin, member(dataset, "p", "reader"), role="panel")
    with pytest.raises(Refusal, match=r"at least 4 readers.*two members.*Name the adjudicator"):
        studies.open_study(study, admin)
