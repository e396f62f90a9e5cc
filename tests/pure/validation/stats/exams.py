import numpy as np

from validation.stats.samples import sample_of


def drawn(seed=0, exams=300, patients=80, digits=1):
    """Scores with ties, labels, and patients."""
    random = np.random.default_rng(seed)
    owners = random.integers(0, patients, exams)
    labels = (random.random(exams) < 0.3).astype(np.int8)
    scores = labels + random.normal(size=patients)[owners] + random.normal(size=exams)
    return scores.round(digits), labels, owners


def one_each(scores, labels, weights=None):
    """A sample in which every exam has a patient of its own."""
    weights = None if weights is None else np.array(weights, float)
    return sample_of(np.array(scores, float), np.array(labels), np.arange(len(labels)), weights)
