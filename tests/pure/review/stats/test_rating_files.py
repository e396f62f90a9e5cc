import csv
import json
import random

import pytest

from common.refusal import Refusal
from review.stats.mrmc import analyse_mrmc
from review.stats.rating_files import read_ratings


def mrmc_of_file(path, covariance):
    return analyse_mrmc(*read_ratings(path), covariance)


def ratings_file(folder, lines):
    (folder / "ratings.csv").write_text("\n".join(["reader,treatment,case,truth,rating", *lines]))
    return folder / "ratings.csv"


def crossed(readers="ab", treatments="xy", truths="0011"):
    return [
        f"{reader},{treatment},{case},{truth},{case}"
        for reader in readers
        for treatment in treatments
        for case, truth in enumerate(truths)
    ]


@pytest.mark.parametrize(
    ("covariance", "cases_of", "design", "published"),
    [
        ("delong", None, "fully crossed", (4.484854, 15.06611, 0.05123303)),
        ("jackknife", None, "fully crossed", (4.4563187, 15.259675, 0.0516657)),
        ("jackknife", "reader", "cases nested in readers", (8.704, 4, 0.0419588)),
        ("jackknife", "treatment", "cases nested in treatments", (2.1044909, 68.423245, 0.1514363)),
    ],
)
def test_mrmc_reproduces_the_published_van_dyke_figures(
    real_data, tmp_path, covariance, cases_of, design, published
):
    rows = csv.DictReader((real_data / "readers/vandyke-ratings.csv").read_text().splitlines())
    lines = [
        f"{r['reader']},{r['treatment']},{r[cases_of] if cases_of else ''}-{r['case']},{r['truth']},{r['rating']}"
        for r in rows
    ]
    result = mrmc_of_file(ratings_file(tmp_path, reversed(lines)), covariance)
    assert (result.design, result.covariance, result.ratings) == (design, covariance, 1140)
    assert result.auc == pytest.approx([0.8970370, 0.9408374], abs=1e-7)
    assert result.difference == pytest.approx(-0.0438003, abs=1e-7)
    assert (result.f, result.df, result.p) == pytest.approx(published, rel=1e-5)


def test_the_viper_split_plot_study_is_analysed_with_every_rating(real_data):
    result = mrmc_of_file(real_data / "readers/viper-split-plot.csv", "delong")
    assert (result.design, result.covariance) == ("split-plot", "jackknife")
    assert "the jackknife was used" in result.notes[0]
    assert (result.ratings, result.cases, result.cases_left_out) == (6911, 419, 0)
    independent = [0.7015450, 0.7273051, 0.0234267, 46.401, 0.27718]
    assert [*result.auc, result.se, result.df, result.p] == pytest.approx(independent, rel=2e-5)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "no rows"),
        (crossed(readers="a"), "two treatments and two readers"),
        (crossed(treatments="x"), "two treatments and two readers"),
        (crossed(truths="0000"), "two positive and two negative"),
        (crossed(truths="0111"), "two positive and two negative"),
        ([*crossed(), "a,z,0,0,"], "treatment “z” none did"),
        ([*crossed(), "a,x,0,0,5"], "line 18: an earlier row"),
        ([*crossed(), "c,x,0,1,5"], "line 18: each case needs one truth"),
        ([*crossed(), "c,x,9,NA,5"], "line 18: each case needs one truth"),
        ([*crossed(), "c,x,0,0,high"], "line 18: the rating 'high'"),
        (crossed("a", "x") + crossed("b", "y"), "between readers cannot be estimated"),
        (crossed("ab", "xy") + crossed("cd", "z"), "share no reader"),
    ],
)
def test_ratings_that_cannot_be_analysed_are_refused_with_the_cause(tmp_path, lines, message):
    with pytest.raises(Refusal, match=message):
        mrmc_of_file(ratings_file(tmp_path, lines), "delong")


def test_any_part_of_a_table_gives_a_refusal_or_finite_figures(tmp_path):
    generator = random.Random(0)
    analysed = 0
    for _ in range(200):
        whole = crossed(
            "abc"[: generator.randint(1, 3)], "xyz"[: generator.randint(1, 3)], "000111"
        )
        kept = generator.choice([0.5, 0.8, 1])
        ratings = generator.choice([["1"], ["1", "2"], ["", "1", "2", "inf", "-1e308"]])
        lines = [
            line[:-1] + generator.choice(ratings) for line in whole if generator.random() < kept
        ]
        try:
            result = mrmc_of_file(ratings_file(tmp_path, lines), "delong")
        except Refusal:
            continue
        json.dumps(result.model_dump(), allow_nan=False)
        analysed += 1
    assert analysed > 20


@pytest.mark.parametrize(
    ("name", "heading", "truth_row"),
    [
        (
            "study.imrmc",
            "A study, with a comma\nN0: 1\nN1: 1\nNR: 1\nNM: 2\n\nBEGIN DATA:\n",
            "-1,{},0,{}",
        ),
        ("study.csv", "N0: 1,,,\nBEGIN DATA:,,,\n", "truth,{},truth,{}"),
        ("frame.csv", '"readerID","caseID","modalityID","score"\n', '"truth",{},"truth",{}'),
    ],
)
def test_imrmcs_files_are_read_with_truth_in_rows_of_its_own(tmp_path, name, heading, truth_row):
    rows = [
        "ann,c2,new,0.5",
        truth_row.format("c1", 0),
        truth_row.format("c2", 1),
        "ann,c1,new,-2",
        "ann,c1,b,3",
    ]
    (tmp_path / name).write_text(heading + "\n".join(rows))
    ratings = read_ratings(tmp_path / name)
    assert (ratings.treatments, ratings.readers, ratings.truth.tolist()) == (
        ["b", "new"],
        ["ann"],
        [True, False],
    )
    assert ratings.values[1, 0].tolist() == [0.5, -2]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("ann,c1,x,3", "no column named truth"),
        ("-1,c1,0,1", "truths and no ratings"),
        ("-1,c1,0,1\nann,c2,x,3", "1 of the cases"),
        ("-1,c1,0,1\n-1,c1,0,0", "line 3: each case needs one truth"),
    ],
)
def test_an_imrmc_file_with_truths_amiss_is_refused(tmp_path, rows, message):
    (tmp_path / "study.imrmc").write_text(f"BEGIN DATA:\n{rows}")
    with pytest.raises(Refusal, match=message):
        read_ratings(tmp_path / "study.imrmc")
