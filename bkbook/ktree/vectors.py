"""Checking, normalising and combining rows of vectors."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from scipy import sparse

from bkbook.labels import UNPLACED
from bkbook.parallel import Item, blocks, kernel, thread_count
from bkbook.validation import whole_number


def as_rows(X: Any, width: int | None = None) -> Any:
    """A 2-D array of real numbers, dense or CSR, with `width` columns if that is given."""
    X = X if sparse.issparse(X) else np.asarray(X)
    if X.dtype.kind not in "biuf":
        raise ValueError(
            "Expected a matrix of real numbers, one row for each document. For texts, count "
            "their terms first: bk.Analyzer().count(texts).matrix."
        )
    if X.ndim != 2 or X.shape[1] == 0:
        raise ValueError(f"Expected a 2-D matrix, one row for each document; got shape {X.shape}.")
    if width is not None and X.shape[1] != width:
        raise ValueError(f"Expected {width} columns, as when fitted; got {X.shape[1]}.")
    return sparse.csr_array(X) if sparse.issparse(X) else X


def as_weights(X: Any, width: int | None = None) -> sparse.csr_array:
    """A float32 CSR copy with sorted columns and no stored zeros, whatever the input's form."""
    X = as_rows(X, width)
    X = X if sparse.issparse(X) else sparse.csr_array(X, dtype=np.float64)
    index = np.int32 if max(X.nnz, *X.shape) < 2**31 else np.int64
    with np.errstate(over="ignore"):
        parts = X.data.astype(np.float32), X.indices.astype(index), X.indptr.astype(index)
    weights = sparse.csr_array(parts, shape=X.shape)
    weights.sum_duplicates()
    weights.eliminate_zeros()
    if not np.isfinite(weights.data).all():
        raise ValueError("The matrix holds NaN, infinity or a number too large for float32.")
    return weights


def as_seed(random_state: Any) -> int:
    """`random_state` as a whole number. None or a NumPy generator gives a freshly drawn one."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**31))
    return whole_number(random_state, "random_state", 0)


def one_ahead(batches: Iterator[Item]) -> Iterator[Item]:
    """Make the next batch while this one is used: insertion keeps only one core busy."""
    if thread_count() == 1:
        yield from batches
        return
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = pool.submit(next, batches, None)
            yield batch


def unit_rows(X: Any) -> Any:
    """A float32 copy, dense or sparse as given, with rows of length 1. Zero rows stay zero."""
    if sparse.issparse(X):
        X = as_weights(X)
        _normalise(X.data, X.indptr.astype(np.int64))
    else:
        X = np.array(as_rows(X), dtype=np.float32, order="C")
        _normalise(X.reshape(-1), np.arange(len(X) + 1) * X.shape[1])
    return X


def combine(text_vectors: Any, tag_vectors: Any) -> np.ndarray:
    """Section 4's text and tags together: their sum, at unit length.

    Each is brought to unit length first, which the paper leaves open, so they count equally.
    """
    text, tags = unit_rows(text_vectors), unit_rows(tag_vectors)
    if text.shape != tags.shape:
        raise ValueError(f"Text vectors have shape {text.shape}, but tag vectors {tags.shape}.")
    return unit_rows(text + tags)


def cohesion(X: Any, labels: Any) -> float:
    """The mean cosine between a row and its cluster's centroid. An unplaced row counts as 0."""
    X, labels = as_rows(X), np.asarray(labels)
    if labels.shape != X.shape[:1] or not len(labels):
        raise ValueError(f"There are {X.shape[0]} rows but {labels.size} labels.")
    members = membership(np.where(labels == UNPLACED, UNPLACED, np.unique_inverse(labels)[1]))
    # The cosines within a cluster add up to the length of the sum of its unit vectors.
    sums: Any = sum(members[:, rows] @ unit_rows(X[rows]) for rows in blocks(len(labels), 50_000))
    return float(np.sqrt((sums * sums).sum(axis=1, dtype=np.float64)).sum() / len(labels))


def membership(labels: np.ndarray) -> sparse.csr_array:
    """Clusters by rows, with a 1 where the row is in the cluster."""
    rows = np.flatnonzero(labels != UNPLACED)
    shape = (labels.max(initial=0) + 1, len(labels))
    return sparse.csr_array((np.ones(len(rows), np.float32), (labels[rows], rows)), shape=shape)


@kernel
def _normalise(values: np.ndarray, starts: np.ndarray) -> None:
    for row in range(len(starts) - 1):
        entries = values[starts[row] : starts[row + 1]]
        square = 0.0
        for i in range(len(entries)):
            square += np.float64(entries[i]) * np.float64(entries[i])
        if square > 0:
            scale = 1 / np.sqrt(square)
            for i in range(len(entries)):
                entries[i] *= scale
