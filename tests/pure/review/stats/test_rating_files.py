import csv
import json
import random

import pytest

from common.refusal import Refusal
from common.spreadsheets import csv_chunks
from review.stats.rating_exports import imrmc_lines, mrmcaov_rows
from review.stats.rating_files import read_rating_table
from review.stats.table_analysis import Asked, analyse_ratings, ratings_for, table_for


def mrmc_of_file(path, covariance="jackknife", **asked):
    asked = Asked(covariance=covariance, **asked)
    return analyse_ratings(ratings_for(table_for(path, asked), asked), asked)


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
    ratings = read_rating_table(tmp_path / name)
    assert (ratings.treatments, ratings.readers, ratings.truth.tolist()) == (
        ["b", "new"],
        ["ann"],
        [True, False],
    )
    assert ratings.ratings[1, 0].tolist() == [0.5, -2]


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
        read_rating_table(tmp_path / "study.imrmc")


def test_each_treatments_own_interval_is_mrmcaovs_for_van_dykes_study(real_data):
    result = mrmc_of_file(real_data / "readers/vandyke-ratings.csv")
    assert [[each.se, each.df, each.ci_low, each.ci_high] for each in result.estimates] == [
        pytest.approx([0.03317360, 12.74465, 0.8252236, 0.9688505], rel=1e-6),
        pytest.approx([0.02156637, 12.71019, 0.8941378, 0.9875369], rel=1e-6),
    ]


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        (
            "csv.csv",
            '"","reader","treatment","case","truth","rating"',
            '"{n}","a","x y",{n},{t},{r}',
        ),
        ("csv2.csv", '"";"reader";"test";"case";"truth";"rating"', '"{n}";"a";"x y";{n};{T};{r},0'),
        (
            "table.txt",
            '"reader" "treatment" "case" "truth" "rating"',
            '"{n}" "a" "x y" {n} {t} {r}',
        ),
        ("bare.txt", "reader  treatment case truth rating", 'a   "x y" {n} {word} {r}'),
        ("tabs.tsv", "reader\ttreatment\tcase\ttruth\trating", "{n}\ta\tx y\t{n}\t{t}\t{r}"),
        ("commas.csv", '"reader","treatment","case","truth","rating"', '"{n}",a,x y,{n},{t},{r}'),
    ],
)
def test_a_data_frame_is_read_however_r_saved_it(tmp_path, name, header, row):
    rows = [
        row.format(n=1, t=0, T="FALSE", word="non-diseased", r=2),
        row.format(n=2, t=1, T="TRUE", word="Diseased", r=5),
    ]
    (tmp_path / name).write_text("\n".join([header, *rows]))
    table = read_rating_table(tmp_path / name)
    assert (table.treatments, table.readers, table.cases) == (["x y"], ["a"], ["1", "2"])
    assert (table.truth.tolist(), table.ratings.tolist()) == ([False, True], [[[2, 5]]])


def test_a_table_typed_by_hand_or_pasted_keeps_its_readers_and_signs(tmp_path):
    lines = [
        "reader, treatment, case, truth, rating",
        "Dr R\u00e9my, x, 1, 0, \N{MINUS SIGN}2",
        "dr\N{NO-BREAK SPACE}Re\u0301my, x, 2, 1, 5",
    ]
    (tmp_path / "typed.csv").write_text("\n".join(lines), "utf-8")
    assert read_rating_table(tmp_path / "typed.csv").ratings.tolist() == [[[-2, 5]]]


def test_a_decimal_comma_among_commas_is_not_taken_for_a_row_name(tmp_path):
    with pytest.raises(Refusal, match="more cells than the header"):
        read_rating_table(ratings_file(tmp_path, ["1,1,1,0,1,5"]))


def test_spaces_do_not_count_in_imrmcs_names(tmp_path):
    rows = ["BEGIN DATA:", "-1, case 1 ,any,0", " reader 1 ,case1, m 1 ,3", "reader1,case1,m2,4"]
    (tmp_path / "study.imrmc").write_text("\n".join(rows))
    assert read_rating_table(tmp_path / "study.imrmc").ratings.tolist() == [[[3]], [[4]]]


def test_both_tables_are_written_as_their_programs_take_them(tmp_path):
    lines = ['"Lee, A",x,c 1,0,2.5', '"Lee, A",y,c2,1,-3', "-1,x,c2,1,", "-1,y,c2,1,4"]
    table = read_rating_table(ratings_file(tmp_path, lines))
    assert "".join(csv_chunks(mrmcaov_rows(table))).splitlines() == [
        "reader,treatment,case,truth,rating",
        '"Lee, A",x,c 1,0,2.5',
        '"Lee, A",y,c2,1,-3',
        "'-1,y,c2,1,4",
    ]
    assert "".join(imrmc_lines(table)).splitlines()[1:] == [
        *["N0: 1", "N1: 1", "NR: 2", "NM: 2", "BEGIN DATA:", "-1,c1,0,0", "-1,c2,0,1"],
        *["Lee_A,c1,x,2.5", "Lee_A,c2,y,-3", "_1,c2,y,4"],
    ]


def test_the_viper_study_gives_the_same_after_a_trip_through_imrmcs_file(real_data, tmp_path):
    table = read_rating_table(real_data / "readers/viper-split-plot.csv")
    (tmp_path / "viper.imrmc").write_text("".join(imrmc_lines(table)))
    result = mrmc_of_file(tmp_path / "viper.imrmc")
    assert (result.se, result.p) == pytest.approx((0.0234267, 0.27718), rel=2e-5)


@pytest.fixture
def with_answers(tmp_path):
    """Ratings are the case's number, and a says present for every case under y."""
    rows = [f"{line},{int(line.startswith('a,y'))},{10 + n}" for n, line in enumerate(crossed())]
    (tmp_path / "more.csv").write_text(
        "\n".join(["reader,treatment,case,truth,rating,answer,seconds", *rows])
    )
    return tmp_path / "more.csv"


@pytest.mark.parametrize(
    ("asked", "means"),
    [
        ({"endpoint": "sensitivity"}, [0, 0.5]),
        ({"endpoint": "specificity"}, [1, 0.5]),
        ({"endpoint": "sensitivity", "threshold": 3}, [0.5, 0.5]),
        ({"endpoint": "time"}, [15.5, 19.5]),
    ],
)
def test_an_endpoint_takes_its_own_column_or_a_threshold(with_answers, asked, means):
    assert [each.value for each in mrmc_of_file(with_answers, **asked).estimates] == means


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"endpoint": "sensitivity"}, "give a threshold"),
        ({"endpoint": "sensitivity", "threshold": 2, "model": "a"}, "the model's threshold"),
        ({"endpoint": "time"}, "column named seconds"),
        ({"threshold": 2}, "for sensitivity or specificity"),
        ({"margin": 5}, "at most 0.5"),
    ],
)
def test_what_an_endpoint_lacks_is_named(tmp_path, asked, message):
    with pytest.raises(Refusal, match=message):
        mrmc_of_file(ratings_file(tmp_path, crossed("abc", "x")), **asked)
