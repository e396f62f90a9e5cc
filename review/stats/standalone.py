"""A model on its own against readers: the model is fixed, and readers and cases are random."""

import numpy as np
from pydantic import BaseModel

from common.refusal import Refusal
from review.stats.mrmc import DELONG, analyse_mrmc
from review.stats.rating_files import Ratings


class Standalone(BaseModel):
    """The difference is the model's AUC minus the readers' mean."""

    model: str
    readers: list[str]
    model_auc: float
    readers_auc: float
    reader_auc: list[float | None]
    cases: int
    cases_left_out: int
    covariance: str  # the one that was used
    difference: float
    se: float
    ci_low: float | None
    ci_high: float | None
    df: float | None
    p: float | None
    notes: list[str]


def compare_with_readers(ratings: Ratings, model: str, covariance: str = DELONG) -> Standalone:
    """Each reader is paired with the model on the cases that both rated.

    Obuchowski-Rockette on those pairs is Hillis' analysis of the readers' differences from it.
    """
    names = [name.casefold() for name in ratings.readers]
    if model.casefold() not in names:
        known = ", ".join(ratings.readers[:20])
        raise Refusal(f"The file has no reader {model!r}. It has: {known}.")
    column = names.index(model.casefold())
    readers = [name for number, name in enumerate(ratings.readers) if number != column]
    if len(readers) < 2:
        raise Refusal("The analysis needs at least two readers beside the model.")
    by_model = [each for each in ratings.values[:, column] if not np.isnan(each).all()]
    by_readers = [
        each for each in np.delete(ratings.values, column, axis=1) if not np.isnan(each).all()
    ]
    if len(by_model) != 1 or len(by_readers) != 1:
        raise Refusal(
            "The model needs ratings under one treatment, and so do the readers. Keep only the "
            "rows of the treatment that you want to compare it with."
        )

    pairs = np.stack(np.broadcast_arrays(by_model[0], by_readers[0]))
    unpaired = np.isnan(pairs).any(axis=0)
    pairs[:, unpaired] = np.nan
    mrmc = analyse_mrmc(pairs, ratings.truth, ["the model", "reading"], readers, covariance)
    notes = mrmc.notes
    if unpaired.any():
        notes.append(
            "Some ratings are missing, so each reader is compared with the model on the cases "
            "that both rated. The model's AUC is the mean over those sets of cases."
        )
    return Standalone(
        model=ratings.readers[column],
        readers=readers,
        model_auc=mrmc.auc[0],
        readers_auc=mrmc.auc[1],
        reader_auc=[own for _, own in mrmc.reader_auc],
        cases=mrmc.cases,
        cases_left_out=mrmc.cases_left_out,
        covariance=mrmc.covariance,
        difference=mrmc.difference,
        se=mrmc.se,
        ci_low=mrmc.ci_low,
        ci_high=mrmc.ci_high,
        df=mrmc.df,
        p=mrmc.p,
        notes=notes,
    )
