import numba
import numpy as np
import pytest

from bkbook.ktree.dots import dots


@numba.njit
def with_two(vector, first, second):
    return dots(vector, (first, second))


@pytest.mark.parametrize("width", [0, 1, 15, 16, 17, 32, 1000])
def test_dots_equal_plain_numpy(width):
    rows = np.random.default_rng(width).normal(size=(3, width))
    rows = (rows / np.linalg.norm(rows, axis=1, keepdims=True) * 32767).astype(np.int16)
    rows[2] = -rows[0]  # the largest product that unit vectors can have
    assert list(with_two(*rows)) == (rows[1:].astype(np.int64) @ rows[0]).tolist()


def test_a_vector_with_gaps_is_refused():
    rows = np.ones((4, 3), np.int16)
    with pytest.raises(numba.TypingError):
        with_two(*rows.T)
