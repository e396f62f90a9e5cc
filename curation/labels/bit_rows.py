"""The sparse product behind labels, on rows of booleans packed 64 findings to a word."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Bits = NDArray[np.uint64]
EXAMS_AT_ONCE = 4096  # few enough to stay in the processor's cache


def as_bits(rows: NDArray[np.bool_]) -> Bits:
    packed = np.packbits(rows, axis=1)
    return np.pad(packed, [(0, 0), (0, -packed.shape[1] % 8)]).view(np.uint64)


def from_bits(bits: Bits, findings: int) -> NDArray[np.bool_]:
    return np.unpackbits(bits.view(np.uint8), axis=1, count=findings).view(bool)


def any_sentence(links: sparse.csr_array, says: Bits) -> Bits:
    """(exam x sentence) · (sentence x finding), with "or" for the sum."""
    joined = np.zeros((links.shape[0], says.shape[1]), np.uint64)
    filled = np.flatnonzero(np.diff(links.indptr))
    for first in range(0, len(filled), EXAMS_AT_ONCE):
        rows = filled[first : first + EXAMS_AT_ONCE]
        starts = links.indptr[rows]
        sentences = links.indices[starts[0] : links.indptr[rows[-1] + 1]]
        joined[rows] = np.bitwise_or.reduceat(says.take(sentences, axis=0), starts - starts[0])
    return joined
