"""From a file of ratings and what is asked of it to a result, for commands and uploads alike."""

from pathlib import Path

import numpy as np
from pydantic import BaseModel

from common.refusal import Refusal
from ml.roc import Floats
from review.stats.grade_files import name_key
from review.stats.hypotheses import NonInferiority, check_margin, non_inferiority, superiority
from review.stats.mrmc import Mrmc, analyse_mrmc
from review.stats.rating_files import RatingTable, read_rating_table
from review.stats.readings import DELONG, Endpoint, Ratings
from review.stats.standalone import compare_with_readers, pairs_with_model

LONGEST_READING = 86_400


class Asked(BaseModel):
    endpoint: Endpoint = Endpoint.AUC
    covariance: str = DELONG
    model: str = ""  # the reader that is a model on its own
    threshold: float | None = None  # the lowest rating that calls a case positive
    model_threshold: float | None = None  # where the model has a scale of its own
    margin: float | None = None

    def check(self) -> None:
        if self.margin is not None:
            check_margin(self.margin, self.endpoint)
        thresholds = [each for each in (self.threshold, self.model_threshold) if each is not None]
        if thresholds and self.endpoint not in (Endpoint.SENSITIVITY, Endpoint.SPECIFICITY):
            raise Refusal("A threshold is for sensitivity or specificity. Choose one of those.")
        if not np.isfinite(thresholds).all():
            raise Refusal("A threshold is a number on the ratings' scale.")
        if self.model_threshold is not None and not self.model:
            raise Refusal("Name the reader that is the model, to give it a threshold.")
        if self.model and self.endpoint == Endpoint.TIME:
            raise Refusal("Reading time is compared between treatments, not with a model.")


class Conclusion(BaseModel):
    """Of the first treatment against the second."""

    verdict: str
    non_inferiority: NonInferiority | None


def table_for(path: Path, asked: Asked, encoding: str = "") -> RatingTable:
    asked.check()
    also = {Endpoint.AUC: "", Endpoint.TIME: "seconds"}.get(asked.endpoint, "answer")
    return read_rating_table(path, encoding, also, has_model=bool(asked.model))


def ratings_for(table: RatingTable, asked: Asked) -> Ratings:
    """The endpoint's values and, with a model, its pairs with the readers."""
    values = table.ratings
    if asked.endpoint == Endpoint.TIME:
        values = _seconds(table)
    elif asked.endpoint != Endpoint.AUC:
        values = _answers(table, asked)
    ratings = Ratings(values, table.truth, table.treatments, table.readers)
    if asked.model:
        return pairs_with_model(ratings, asked.model)
    if len(table.treatments) == 1:
        raise Refusal(
            "The analysis needs at least two treatments and two readers, and the file has one "
            "treatment. If one of its readers is a model on its own, name it (--model)."
        )
    return ratings


def analyse_ratings(ratings: Ratings, asked: Asked) -> Mrmc:
    if asked.model:
        return compare_with_readers(ratings, asked.model, asked.covariance, asked.endpoint)
    return analyse_mrmc(ratings, asked.covariance, asked.endpoint)


def conclude(result: Mrmc, margin: float | None) -> Conclusion:
    """With more treatments, the first two differ only if the test of them all says that some do."""
    p = None if result.p is None else max(result.p, result.pairs[0].p or 0)
    return Conclusion(
        verdict=superiority(result, p),
        non_inferiority=None if margin is None else non_inferiority(result, margin),
    )


def _seconds(table: RatingTable) -> Floats:
    if table.seconds is None:
        raise Refusal("Reading time needs a column named seconds.")
    if (table.seconds < 0).any() or (table.seconds > LONGEST_READING).any():
        raise Refusal(f"A reading takes from 0 to {LONGEST_READING:,} seconds.")
    return table.seconds


def _answers(table: RatingTable, asked: Asked) -> Floats:
    answers = (table.ratings if table.answers is None else table.answers).copy()
    is_model = np.array([name_key(name) == name_key(asked.model) for name in table.readers])
    for readers, threshold in ((~is_model, asked.threshold), (is_model, asked.model_threshold)):
        if threshold is not None:
            own = table.ratings[:, readers]
            answers[:, readers] = np.where(np.isnan(own), np.nan, own >= threshold)
    unclear = ~(np.isnan(answers) | (answers == 0) | (answers == 1))
    if unclear[:, ~is_model].any():
        raise Refusal(
            f"For {asked.endpoint}, give a threshold: the lowest rating that calls a case "
            "positive. Or add a column named answer, with 1 or 0."
        )
    if unclear.any():
        raise Refusal(
            f"For {asked.endpoint}, give the model's threshold too: its lowest score that calls "
            "a case positive."
        )
    return answers
