"""Reading and analysing a simulated file of 20 readers, 2,000 cases and two treatments."""

import tempfile
import time
from pathlib import Path

import numpy as np

from review.stats.readings import COVARIANCES
from review.stats.table_analysis import Asked, analyse_ratings, ratings_for, table_for

random = np.random.default_rng(0)
lines = [
    f"{reader},{treatment},{case},{case % 2},{random.normal(case % 2):.3f}\n"
    for reader, treatment, case in np.ndindex(20, 2, 2000)
]
with tempfile.TemporaryDirectory() as folder:
    path = Path(folder) / "ratings.csv"
    path.write_text("".join(["reader,treatment,case,truth,rating\n", *lines]))
    for covariance in COVARIANCES:
        asked = Asked(covariance=covariance)
        started = time.process_time()
        analyse_ratings(ratings_for(table_for(path, asked), asked), asked)
        print(f"{covariance}: {time.process_time() - started:.2f} CPU s")
