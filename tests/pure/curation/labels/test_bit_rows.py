import numpy as np
import pytest
from scipy import sparse

from curation.labels.bit_rows import any_sentence, as_bits, from_bits


@pytest.mark.parametrize("findings", [1, 40, 64, 65, 200])
def test_the_product_is_scipys_with_empty_exams_and_over_several_chunks(findings):
    random = np.random.default_rng(0)
    links = sparse.csr_array((random.random((15_000, 50)) < 0.03).astype(np.int32))
    says = random.random((50, findings)) < 0.2
    joined = from_bits(any_sentence(links, as_bits(says)), findings)
    assert np.array_equal(joined, links @ says.astype(np.int32) > 0)
