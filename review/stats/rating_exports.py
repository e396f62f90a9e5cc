"""Writing ratings as the tables that MRMCaov and iMRMC take, for a statistician to check ours."""

import math
import re
from collections.abc import Iterator

import numpy as np

from review.stats.rating_files import IMRMC_TRUTH_READERS, RatingTable


def mrmcaov_rows(table: RatingTable) -> Iterator[list[object]]:
    """In long form. A row that has no rating is left out, unless it has an answer or a time."""
    columns = {"rating": table.ratings, "answer": table.answers, "seconds": table.seconds}
    arrays = {name: array for name, array in columns.items() if array is not None}
    values = np.stack(list(arrays.values()), axis=-1)
    yield ["reader", "treatment", "case", "truth", *arrays]
    for treatment, reader, case in np.argwhere(~np.isnan(values).all(axis=-1)):
        yield [
            table.readers[reader],
            table.treatments[treatment],
            table.cases[case],
            int(table.truth[case]),
            *map(_number, values[treatment, reader, case].tolist()),
        ]


def imrmc_lines(table: RatingTable) -> Iterator[str]:
    """The file of iMRMC's application. Its R package reads the rows below "BEGIN DATA:"."""
    rated = ~np.isnan(table.ratings)
    has_ratings = rated.any(axis=(0, 1))
    treatments, readers, cases = map(_plain_names, (table.treatments, table.readers, table.cases))
    yield "Ratings written by Readroom\n"
    yield f"N0: {(has_ratings & ~table.truth).sum()}\n"
    yield f"N1: {(has_ratings & table.truth).sum()}\n"
    yield f"NR: {rated.any(axis=(0, 2)).sum()}\n"
    yield f"NM: {rated.any(axis=(1, 2)).sum()}\n"
    yield "BEGIN DATA:\n"
    for case in np.flatnonzero(has_ratings):
        yield f"-1,{cases[case]},0,{int(table.truth[case])}\n"
    for treatment, reader, case in np.argwhere(rated):
        rating = _number(float(table.ratings[treatment, reader, case]))
        yield f"{readers[reader]},{cases[case]},{treatments[treatment]},{rating}\n"


def _number(value: float) -> int | float | None:
    if math.isnan(value):
        return None
    return int(value) if value.is_integer() else value


def _plain_names(names: list[str]) -> list[str]:
    """iMRMC knows no quoting, drops spaces, and has names of its own for the truth."""
    plain = [re.sub(r"[^\w.]", "_", name.replace(" ", "")) for name in names]
    distinct = {name.casefold() for name in plain} - set(IMRMC_TRUTH_READERS)
    if len(distinct) == len(plain):
        return plain
    return [f"{name}_{number}" for number, name in enumerate(plain, 1)]
