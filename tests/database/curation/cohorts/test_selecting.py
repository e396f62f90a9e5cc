"""Expected exams are worked out by hand from the table in conftest.py."""

from curation.cohorts.members import splits_of
from tests.database.building import build_labels, tag
from tests.database.curation.cohorts.conftest import EXAMS
from tests.database.curation.cohorts.making import make_cohort, names_in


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
        ({"attributes": [{"name": "Site", "one_of": ["NORTH"]}]}, "ab", 1),
        ({"attributes": [{"name": "site", "none_of": ["north"]}]}, "def", 1),
        ({"attributes": [{"name": "bmi", "at_least": 30, "at_most": 40}]}, "bd", 2),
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
