"""Checks and small operations on the matrices that the bridging code passes around."""

from typing import Any

import numpy as np
import psutil
from scipy import sparse

from bkbook.parallel import blocks, thread_map

_BLOCK_CELLS = 400_000


def as_rows(values: Any, name: str) -> sparse.csr_array:
    """A float32 sparse copy of any finite two-dimensional matrix."""
    if not sparse.issparse(values):
        values = np.asarray(values)
    if values.ndim != 2 or values.dtype.kind not in "biuf":
        raise ValueError(f"{name} must be a two-dimensional matrix of numbers.")
    rows = sparse.csr_array(values.astype(np.float32))
    rows.sum_duplicates()
    rows.eliminate_zeros()
    if not np.isfinite(rows.data).all():
        raise ValueError(f"{name} holds NaN or infinity.")
    return rows


def row_of_entry(rows: sparse.csr_array) -> np.ndarray:
    """The row number of each stored value."""
    return np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))


def squared_lengths(rows: sparse.csr_array) -> np.ndarray:
    return np.bincount(row_of_entry(rows), rows.data.astype(np.float64) ** 2, rows.shape[0])


def with_values(rows: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    """The same pattern of entries with other values, rounded to float32."""
    return sparse.csr_array((values.astype(np.float32), rows.indices, rows.indptr), rows.shape)


def unit_rows(rows: sparse.csr_array) -> sparse.csr_array:
    """Scale each row to length 1. Empty rows stay empty."""
    return with_values(rows, rows.data / np.sqrt(squared_lengths(rows))[row_of_entry(rows)])


def refuse_if_too_large(n_rows: int, n_columns: int, copies: int = 1) -> None:
    """Stop before allocating dense float32 similarities that memory cannot hold."""
    needed, free = 4 * n_rows * n_columns * copies, psutil.virtual_memory().available
    if needed > free:
        raise MemoryError(
            f"A {n_rows:,} × {n_columns:,} similarity matrix needs {needed / 1e9:,.1f} GB, and "
            f"{free / 1e9:.1f} GB is free. BridgeClustering takes any number of texts, and "
            "bridge_similarity(Z[:1000], Y=Z) gives one block of rows at a time."
        )


def is_filled(vectors: Any) -> np.ndarray:
    """Which rows, dense or sparse, are not all zeros."""
    return np.diff(vectors.indptr) > 0 if sparse.issparse(vectors) else vectors.any(axis=1)


def cosines(vectors: Any, documents: Any, n_strongest: int | None = None) -> sparse.csr_array:
    """The positive cosines between unit rows and unit documents, both dense or both sparse.

    With `n_strongest`, a row keeps only that many, ties going to the earlier document.
    """
    columns = documents.T.tocsr() if sparse.issparse(documents) else documents.T

    def of_block(part: slice) -> sparse.csr_array:
        block = vectors[part] @ columns
        block = block.toarray() if sparse.issparse(block) else block
        least = np.full((len(block), 1), np.finfo(np.float32).tiny)
        if n_strongest is not None and n_strongest < block.shape[1]:
            least = np.maximum(least, np.partition(block, -n_strongest)[:, -n_strongest, None])
        kept = block >= least
        spare = np.count_nonzero(kept, axis=1) - (n_strongest or block.shape[1])
        for row in np.flatnonzero(spare > 0):
            kept[row, np.flatnonzero(block[row] == least[row])[-spare[row] :]] = False
        cells = np.flatnonzero(kept)
        starts = np.searchsorted(cells, np.arange(len(block) + 1) * block.shape[1])
        values, places = np.minimum(block.ravel()[cells], 1), cells % block.shape[1]
        entries = (values, places.astype(np.int32), starts.astype(np.int32))
        return sparse.csr_array(entries, shape=block.shape)

    parts = blocks(vectors.shape[0], max(16, _BLOCK_CELLS // documents.shape[0]))
    return sparse.vstack(thread_map(of_block, parts or [slice(0)]), format="csr")
