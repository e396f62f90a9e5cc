"""Expected exams are worked out by hand from the table below."""

import pytest

from curation.cohorts.members import splits_of
from tests.database.building import build_labels, tag
from tests.database.curation.cohorts.making import ingest_rows, make_cohort, names_in

COLUMNS = ("exam_id", "patient_id", "split", "age", "sex", "date", "report")
EXAMS = [
    ("a", "p1", "train", 17, "F", "2020-01-31", "Chest tube in place. Effusion."),
    ("b", "p1", "train", 18, "F", "2020-02-01", "Effusion. Big heart."),
    ("c", "p1", "train", "", "F", "", "Old tuberculosis."),
    ("d", "p2", "test", 65, "M", "2020-02-29", "Big heart."),
    ("e", "p2", "test", 64, "M", "1969-12-31", "Clear."),
    ("f", "p3", "validation", 0, "", "2020-03-01", "Possible effusion. CHEST   TUBES."),
]


@pytest.fixture
def ward(dataset):
    ingest_rows(dataset, [dict(zip(COLUMNS, exam, strict=True)) for exam in EXAMS])
    return dataset


def check(dataset, cases, **shared):
    for number, (criteria, names, unknown) in enumerate(cases):
        cohort = make_cohort(dataset, f"Case {number}", **shared, **criteria)
        assert ("".join(names_in(cohort)), cohort.flow[-1].unknown) == (names, unknown), criteria


def test_each_criterion_keeps_the_exams_that_are_known_to_meet_it(ward):
    cases = [
        ({}, "abcdef", 0),
        ({"age_from": 18, "age_to": 64}, "be", 1),
        ({"age_to": 0}, "f", 1),
        ({"age_from": 0}, "abdef", 1),
        ({"date_from": "2020-02-01", "date_to": "2020-02-29"}, "bd", 1),
        ({"date_to": "2020-01-31"}, "ae", 1),
        ({"sexes": ["M"]}, "de", 1),
        ({"splits": ["test", "validation"]}, "def", 0),
        ({"any_words": ["tube"]}, "a", 0),
        ({"any_words": ["chest tube*", "clear"]}, "aef", 0),
        ({"all_words": ["effusion", "heart"]}, "b", 0),
        ({"no_words": ["effusion", "heart"]}, "ce", 0),
        ({"ids": ["b", "d", "zz"]}, "bd", 0),
        ({"ids": ["b", "d"], "listed": "except"}, "acef", 0),
        ({"per_patient": "first"}, "aef", 0),
        ({"per_patient": "latest"}, "bdf", 0),
        ({"per_patient": "first", "age_from": 18}, "be", 0),
        ({"sample": 100}, "abcdef", 0),
    ]
    check(ward, cases)


def test_an_exam_without_a_label_is_neither_with_nor_without_the_finding(ward, admin):
    tag(ward, admin, "Effusion.", "pleural-effusion")
    tag(ward, admin, "Possible effusion.", "pleural-effusion?")
    tag(ward, admin, "Big heart.", "cardiomegaly")
    for text in ("Clear.", "Chest tube in place.", "CHEST TUBES."):
        tag(ward, admin, ward.sentences.get(text__iregex=text.replace(" ", " +")).text, "neutral")
    label_set = build_labels(ward, uncertain="masked")
    both = ["Pleural effusion", "cardiomegaly"]
    cases = [
        ({"labels": "any"}, "abdef", 0),
        ({"labels": "normal"}, "e", 2),
        ({"labels": "abnormal"}, "abd", 2),
        ({"any_findings": both}, "abd", 2),
        ({"all_findings": both}, "b", 1),
        ({"no_findings": both[:1]}, "de", 2),
    ]
    check(ward, cases, label_set=label_set)


def test_the_flow_counts_exams_and_patients_after_each_step(ward):
    cohort = make_cohort(ward, age_from=18, splits=["train", "test"], per_patient="latest")
    assert [(s.text, s.left_out, s.unknown, s.exams, s.patients) for s in cohort.flow] == [
        ("In the dataset", 0, 0, 6, 3),
        ("In the train or test split", 1, 0, 5, 2),
        ("Aged 18 or older", 2, 1, 3, 2),
        ("Each patient's latest exam of these", 1, 0, 2, 2),
    ]
    makeup = cohort.makeup
    assert (makeup.sexes, makeup.age_quartiles[1]) == ({"F": 1, "M": 1}, 41.5)
    assert (str(makeup.first_date), str(makeup.last_date)) == ("2020-02-01", "2020-02-29")
    assert splits_of(cohort) == {"train", "test"}


def test_a_seed_repeats_its_sample_and_other_seeds_reach_every_exam(ward):
    def drawn(name, seed):
        return names_in(make_cohort(ward, name, sample=2, per_patient="random", seed=seed))

    samples = [drawn(f"Seed {seed}", seed) for seed in range(20)]
    assert drawn("Again", 7) == samples[7]
    patient = {exam[0]: exam[1] for exam in EXAMS}
    assert all(len(each) == len({patient[name] for name in each}) == 2 for each in samples)
    assert {name for each in samples for name in each} == set("abcdef")
