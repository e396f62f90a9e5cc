"""A model on its own against readers: the model is fixed, and readers and cases are random.

Each reader is paired with the model on the cases that both rated. Obuchowski-Rockette on those
pairs is Hillis' analysis of the readers' differences from it.
"""

import numpy as np
from pydantic import computed_field

from common.refusal import Refusal
from ml.roc import Floats, Truth
from review.stats.grade_files import name_key
from review.stats.mrmc import Mrmc, analyse_mrmc
from review.stats.readings import DELONG, Endpoint, Ratings

SIDES = ["model", "readers"]


class Standalone(Mrmc):
    """Its two treatments are the model and the readers, in that order."""

    model: str

    @computed_field  # type: ignore[prop-decorator]
    @property
    def model_auc(self) -> float | None:
        return self.auc[0] if self.auc else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def readers_auc(self) -> float | None:
        return self.auc[1] if self.auc else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def reader_auc(self) -> list[float | None] | None:
        return [own for _, own in self.by_reader] if self.auc else None


def pair_up(by_model: Floats, by_readers: Floats, truth: Truth, readers: list[str]) -> Ratings:
    """`by_readers` is readers x cases."""
    pairs = np.stack(np.broadcast_arrays(by_model, by_readers))
    pairs[:, np.isnan(pairs).any(axis=0)] = np.nan
    return Ratings(pairs, truth, SIDES, readers)


def pairs_with_model(ratings: Ratings, model: str) -> Ratings:
    """From a table in which one reader is the model."""
    names = [name_key(name) for name in ratings.readers]
    if name_key(model) not in names:
        known = ", ".join(ratings.readers[:20])
        raise Refusal(f"The file has no reader {model!r}. It has: {known}.")
    column = names.index(name_key(model))
    readers = [name for number, name in enumerate(ratings.readers) if number != column]
    if len(readers) < 2:
        raise Refusal("The analysis needs at least two readers beside the model.")
    by_model = ratings.values[:, column]
    by_readers = np.delete(ratings.values, column, axis=1)
    of_model = np.flatnonzero(~np.isnan(by_model).all(axis=1)).tolist()
    of_readers = np.flatnonzero(~np.isnan(by_readers).all(axis=(1, 2))).tolist()
    if len(of_readers) > 1:
        of_readers = [treatment for treatment in of_readers if treatment in of_model]
    if len(of_model) != 1 or len(of_readers) != 1:
        raise Refusal(
            "The model needs ratings under one treatment. If the readers have several, give the "
            "model's rows the one that you want to compare it with."
        )
    return pair_up(by_model[of_model[0]], by_readers[of_readers[0]], ratings.truth, readers)


def compare_with_readers(
    pairs: Ratings, model: str, covariance: str = DELONG, endpoint: Endpoint = Endpoint.AUC
) -> Standalone:
    mrmc = analyse_mrmc(pairs, covariance, endpoint)
    if mrmc.design != "fully crossed":
        mrmc.notes.append(
            "Not every reader rated every case, so each is compared with the model on the cases "
            f"that both rated. The model's {endpoint.label} is the mean over those sets of cases."
        )
    return Standalone(model=model, **dict(mrmc))
