import csv
import io

import pytest

from common.refusal import Refusal
from corpus.embargoes import withheld_splits
from curation.labels.searches import check_hits
from review import grading, references, studies
from review.models import Case, Study
from review.sampling import Candidate, draw_pools, reading_order
from tests.database.building import (
    client_of,
    draft_study,
    grade,
    ingest_for_study,
    member,
    open_study,
    run_jobs,
    url,
)


@pytest.fixture
def readers(dataset):
    ingest_for_study(dataset)
    return [member(dataset, name, "reader") for name in ("a", "b", "c")]


def drawn(study):
    return dict(study.cases.values_list("exam__source_id", "pool"))


def close(study):
    studies.close_study(study, None)
    run_jobs()
    study.refresh_from_db()
    return study.results[0]


def report_says(study, case):
    return "present" if study.questions.get().opinions.get(case=case).report else "absent"


def test_the_positive_pool_skips_negations_and_the_draw_repeats_from_its_seed(
    dataset, admin, readers
):
    pools = drawn(draft_study(dataset, admin, positives=9, randoms=3, practice=1))
    assert {e for e, pool in pools.items() if pool == "positive"} == {
        f"test-exam-{n}" for n in (0, 3, 6, 9)
    }
    assert len(pools) == 8
    assert all(exam.startswith("test-") for exam in pools)
    assert drawn(draft_study(dataset, admin, positives=9, randoms=3, practice=1)) == pools


def test_a_struck_hit_leaves_the_positive_pool(dataset, admin, readers):
    study = draft_study(dataset, admin)
    search = study.questions.get().search
    check_hits(search, admin, [search.hits.get().pk], [search.hits.get().pk])
    studies.draw_again(study, admin)
    with pytest.raises(Refusal, match="not been drawn"):
        studies.open_study(study, admin)
    run_jobs()
    assert set(drawn(study).values()) == {"random"}


def test_one_exam_per_patient_and_a_list_from_another_split_is_refused():
    candidates = [Candidate(exam, exam // 3, str(exam)) for exam in range(30)]
    pools = draw_pools(Study(positives=3, randoms=20), candidates, [{0, 1, 2}])
    assert sorted(exam // 3 for exam in pools) == list(range(10))
    assert draw_pools(Study(listed=["4", "9"]), candidates, []) == {4: "listed", 9: "listed"}
    with pytest.raises(Refusal, match="not in the test split"):
        draw_pools(Study(listed=["4", "99"]), candidates, [])


def test_each_reader_has_an_order_of_their_own_with_practice_first_and_repeats_late():
    first, second = (reading_order([100], range(30), 3, seed) for seed in ("a", "b"))
    assert first != second
    assert (first[0], len(first), set(first)) == (100, 34, {100, *range(30)})
    assert len(set(first[:20])) == 20


def test_final_answers_make_the_table_without_practice_and_with_repeats_apart(
    dataset, admin, readers
):
    study = open_study(dataset, admin, readers, practice=1, repeats=2)
    a, b, c = study.assignments.all()
    for position, case in enumerate(a.order):
        grade(a, position, "cannot assess")
        grade(a, position, report_says(study, case))
    for position, case in enumerate(b.order):
        is_first = position and b.order.index(case) == position
        grade(b, position, report_says(study, case) if is_first else "cannot assess")
    for position, case in enumerate(c.order):
        grade(c, position, {"present": "absent", "absent": "present"}[report_says(study, case)])
    row = close(study)
    assert (row["cases"], row["cannot_assess"], row["missing"]) == (6, 0, 0)
    assert (row["readers_aar"], row["report_aar"]) == pytest.approx((1 / 3, 2 / 3))
    assert row["reader_aar"] == [["a", 0.5], ["b", 0.5], ["c", 0]]
    assert [(r["reader"], r["cases"], r["agreement"]) for r in row["repeats"]] == [
        ("a", 2, 1),
        ("c", 2, 1),
    ]
    rows = list(
        csv.DictReader(
            io.StringIO(client_of(admin).get(url("grades", dataset, study.pk)).getvalue().decode())
        )
    )
    assert (len(rows), sum(row["counts"] == "1" for row in rows)) == (36, 18)


def test_a_grade_is_stored_once_and_is_final_after_sign_off(dataset, admin, readers):
    assignment = open_study(dataset, admin, readers).assignments.first()
    given = grade(assignment, 0, "present")
    with pytest.raises(Refusal, match="5 of your cases"):
        grading.sign_off(assignment)
    with pytest.raises(Refusal, match="Ratings"):
        grade(assignment, 1, "present", rating=2)
    for position in range(1, 6):
        grade(assignment, position, "absent")
    grading.sign_off(assignment)
    grading.save_grade(assignment, given)
    with pytest.raises(Refusal, match="signed off"):
        grade(assignment, 0, "absent")
    assert assignment.grades.count() == 6


def test_opening_freezes_the_design_and_closing_lifts_the_embargo(dataset, admin, readers):
    study = open_study(dataset, admin, readers)
    study.margin = 0.2
    for change in (
        lambda: studies.save_draft(study, admin, []),
        lambda: studies.change_question(study.questions.get(), admin, "heart", 0.5),
        lambda: studies.draw_again(study, admin),
        lambda: studies.delete_draft(study, admin),
    ):
        with pytest.raises(Refusal, match="is open"):
            change()
    assert withheld_splits(readers[0], dataset) == {"test"}
    assert close(study)["readers_aar"] is None
    assert withheld_splits(readers[0], dataset) == set()


def test_a_replaced_readers_grades_stay_and_count(dataset, admin, readers):
    study = open_study(dataset, admin, readers[:2])
    leaver, stayer = study.assignments.all()
    grade(leaver, 0, "present")
    grade(stayer, stayer.order.index(leaver.order[0]), "present")
    newcomer = studies.assign(study, admin, readers[2], replaces=leaver)
    assert sorted(newcomer.order) == sorted(leaver.order)
    assert withheld_splits(readers[2], dataset) == {"test"}
    with pytest.raises(Refusal, match="taken your place"):
        grade(leaver, 1, "present")
    assert close(study)["cases"] == 1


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


def test_a_reference_is_uploaded_or_adjudicated_and_the_latter_is_flagged(
    dataset, admin, readers, tmp_path
):
    study = open_study(dataset, admin, readers[:2])
    a, b = study.assignments.all()
    for position in range(6):
        grade(a, position, "present")
        grade(b, position, "present" if position < 4 else "absent")
    close(study)
    disputed = [
        opinion.pk
        for opinion, _, unanimous in references.readers_answers(study)
        if unanimous is None
    ]
    references.adjudicate(study, admin, {disputed[0]: False})
    run_jobs()
    study.refresh_from_db()
    assert [(r["sensitivity_cases"], r["specificity"]) for r in study.results[0]["accuracy"]] == [
        (4, 0),
        (4, 1),
    ]
    assert b"own readers" in client_of(admin).get(url("study-results", dataset, study.pk)).content

    exam = Case.objects.get(pk=b.order[5]).exam.source_id
    (tmp_path / "truth.csv").write_text(f"Case;Finding;Truth\n{exam};Cardiomegaly;1\n")
    references.upload_reference(study, admin, tmp_path / "truth.csv")
    run_jobs()
    study.refresh_from_db()
    assert (study.reference, [r["sensitivity"] for r in study.results[0]["accuracy"]]) == (
        "uploaded",
        [1, 0],
    )
