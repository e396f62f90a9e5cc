import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from common.refusal import Refusal
from ml.roc import delong
from review.stats import standalone
from review.stats.rating_files import read_rating_table
from review.stats.readings import Ratings
from review.stats.table_analysis import Asked, analyse_ratings, ratings_for, table_for

TRUTH = np.arange(20) % 2 == 1


def compare_with_readers(ratings, model, *options):
    pairs = standalone.pairs_with_model(ratings, model)
    return standalone.compare_with_readers(pairs, model, *options)


def rated(treatments, readers):
    values = np.random.default_rng(0).random((len(treatments), len(readers), 20)) + TRUTH / 3
    return Ratings(values, TRUTH, list(treatments), list(readers))


def test_cad_against_nine_radiologists_gives_rjafrocs_figures(real_data):
    ratings = Ratings(*read_rating_table(real_data / "readers/cad-and-radiologists.csv")[:4])
    result = compare_with_readers(ratings, "CAD", "jackknife")
    ours = [
        result.model_auc,
        result.readers_auc,
        result.ci_low,
        result.ci_high,
        result.df,
        result.p,
    ]
    assert ours == pytest.approx(
        [0.8169271, 0.8486632, -0.094471, 0.0309988, 877.886, 0.3210474], rel=1e-5
    )


def test_the_model_may_have_a_treatment_of_its_own_and_is_compared_on_shared_cases():
    ratings = rated("xy", "mab")
    ratings.values[0, 1:] = ratings.values[1, 0] = ratings.values[0, 0, :4] = np.nan
    result = compare_with_readers(ratings, "m")
    model, first, second = (
        roc_auc_score(TRUTH[4:], ratings.values[at][4:]) for at in [(0, 0), (1, 1), (1, 2)]
    )
    assert (result.cases, result.cases_left_out) == (16, 4)
    assert result.difference == pytest.approx(model - (first + second) / 2)


def test_readers_with_two_treatments_are_compared_under_the_one_that_the_model_has():
    ratings = rated("xy", "mab")
    ratings.values[0, 0] = np.nan
    result = compare_with_readers(ratings, "m")
    assert result.reader_auc == pytest.approx(
        [roc_auc_score(TRUTH, own) for own in ratings.values[1, 1:]]
    )
    assert result.estimates[0].se == pytest.approx(
        delong(ratings.values[1, 0], TRUTH).covariance[0, 0] ** 0.5
    )


@pytest.mark.parametrize(
    ("treatments", "readers", "message"),
    [
        ("x", "abc", "no reader 'm'"),
        ("x", "ma", "two readers beside"),
        ("xy", "mab", "one treatment"),
    ],
)
def test_what_cannot_be_compared_is_refused(treatments, readers, message):
    with pytest.raises(Refusal, match=message):
        compare_with_readers(rated(treatments, readers), "m")


def test_a_table_of_a_model_and_readers_needs_no_column_of_treatments(tmp_path):
    [values] = rated("x", "mab").values
    rows = [
        f"{reader},{case},{int(TRUTH[case])},{rating}"
        for reader, own in zip("mab", values, strict=True)
        for case, rating in enumerate(own)
    ]
    path = tmp_path / "ratings.csv"
    path.write_text("\n".join(["reader,case,truth,rating", *rows]))
    asked = Asked(model="m")
    result = analyse_ratings(ratings_for(table_for(path, asked), asked), asked)
    model, first, second = (roc_auc_score(TRUTH, own) for own in values)
    assert result.difference == pytest.approx(model - (first + second) / 2)
    with pytest.raises(Refusal, match="no column named treatment"):
        table_for(path, Asked())


def test_a_file_with_one_treatment_is_told_how_to_name_its_model(real_data):
    table = table_for(real_data / "readers/cad-and-radiologists.csv", Asked())
    with pytest.raises(Refusal, match="--model"):
        ratings_for(table, Asked())
