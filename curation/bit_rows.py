"""The sparse product behind labels, on rows of booleans packed 64 findings to a word."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Bits = NDArray[np.uint64]


def as_bits(rows: NDArray[np.bool_]) -> Bits:
    packed = np.packbits(rows, axis=1)
    return np.pad(packed, [(0, 0), (0, -packed.shape[1] % 8)]).view(np.uint64)


def from_bits(bits: Bits, findings: int) -> NDArray[np.bool_]:
    return np.unpackbits(bits.view(np.uint8), axis=1, count=findings).view(bool)


def any_sentence(links: sparse.csr_array, says: Bits) -> Bits:
    """(exam x sentence) · (sentence x finding), with "or" for the sum."""
    joined = np.zeros((links.shape[0], says.shape[1]), np.uint64)
    if says.any() and len(filled := np.flatnonzero(np.diff(links.indptr))):
        for word, own in enumerate(says.T):
            each = own.take(links.indices)
            joined[filled, word] = np.bitwise_or.reduceat(each, links.indptr[filled])
    return joined
