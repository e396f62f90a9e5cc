"""Agreement tables for 12 findings of 600 cases, three readers and 10,000 resamples."""

import time

import numpy as np

from review.stats.agreement import describe_finding

random = np.random.default_rng(0)
answers = ((random.random((12, 600, 1)) < 0.4) ^ (random.random((12, 600, 5)) < 0.15)).astype(float)
answers[random.random(answers.shape) < 0.02] = np.nan
started = time.perf_counter()
for finding in answers:
    describe_finding("mass", ["a", "b", "c"], finding[:, :3], finding[:, 3], finding[:, 4])
print(f"{time.perf_counter() - started:.2f} s")
