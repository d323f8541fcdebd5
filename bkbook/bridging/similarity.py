"""Similarities between texts: the paper's three standard functions, and its own."""

from typing import Any

import numpy as np
from scipy import sparse

from bkbook.bridging.kernels import LANES, bridge_block
from bkbook.bridging.matrices import as_rows, refuse_if_too_large, unit_rows
from bkbook.parallel import blocks, thread_map
from bkbook.validation import whole_number

MEASURES = ("cosine", "jaccard", "euclidean")


def similarity(X: Any, measure: str = "cosine") -> np.ndarray:
    """One of the functions of the paper's Figure 1, between all rows of X, in either space.

    Args:
        X: Dense or sparse vectors, a text to a row.
        measure: "cosine"; "jaccard", the extended Jaccard coefficient; or "euclidean", which is
            1 / (1 + distance), scaled so that the whole matrix spans 0 to 1.

    Returns:
        A square float32 matrix. Under "cosine" and "jaccard" an empty row is similar to nothing.
    """
    if measure not in MEASURES:
        raise ValueError(f"measure must be one of {', '.join(MEASURES)}; got {measure!r}.")
    rows = as_rows(X, "X")
    refuse_if_too_large(rows.shape[0], rows.shape[0], copies=8)
    dots = _dot_products(unit_rows(rows) if measure == "cosine" else rows)
    if measure == "cosine":
        return np.clip(dots, -1, 1).astype(np.float32)
    squares = np.add.outer(dots.diagonal(), dots.diagonal())
    if measure == "jaccard":
        return (dots / np.where(squares > 0, squares - dots, 1)).astype(np.float32)
    inverse = 1 / (1 + np.sqrt(np.maximum(squares - 2 * dots, 0)))
    if (least := inverse.min(initial=1)) < 1:
        inverse = (inverse - least) / (1 - least)
    return inverse.astype(np.float32)


def bridge_similarity(Z: Any, n_links: int = 10, *, Y: Any = None) -> np.ndarray:
    """The bridge function, equations 1–2: one minus the product of (1 − link) over the best links.

    A link is the product of two texts' cosines with one background document.

    Args:
        Z: Texts in the Bridging space, dense or sparse, with values from 0 to 1.
        n_links: How many of a pair's strongest links count: the paper's k.
        Y: Other texts in the same space, to compare with Z in place of Z itself.

    Returns:
        A float32 matrix with a row for each text of Z and a column for each of Y (or Z).
    """
    n_links = whole_number(n_links, "n_links")
    left = _bridging_rows(Z, "Z")
    right = left if Y is None else _bridging_rows(Y, "Y")
    if left.shape[1] != right.shape[1]:
        raise ValueError(f"Z has {left.shape[1]} columns but Y has {right.shape[1]}.")
    refuse_if_too_large(left.shape[0], right.shape[0])
    n_links = min(n_links, int(np.diff(left.indptr).max(initial=1)))

    # A pair costs as many steps as its row has cosines, so the sparser text should be the row.
    row_order, column_order = (np.argsort(np.diff(M.indptr), kind="stable") for M in (left, right))
    rows = _strongest_first(left[row_order])
    S = np.empty((left.shape[0], right.shape[0]), np.float32)

    def fill(part: slice) -> None:
        columns = column_order[part]
        block = np.zeros((right.shape[1], LANES), np.float32)
        block[:, : len(columns)] = right[columns].toarray().T
        wanted = row_order[: part.stop] if Y is None else row_order
        values = np.empty((len(wanted), LANES), np.float32)
        bridge_block(*rows, block, n_links, values)
        S[np.ix_(wanted, columns)] = values[:, : len(columns)]
        if Y is None:
            S[np.ix_(columns, wanted)] = values[:, : len(columns)].T

    thread_map(fill, reversed(blocks(right.shape[0], LANES)))
    return S


def _bridging_rows(values: Any, name: str) -> sparse.csr_array:
    rows = as_rows(values, name)
    if rows.data.min(initial=0) < 0 or rows.data.max(initial=0) > 1 + 1e-5:
        raise ValueError(
            f"{name} must hold cosines from 0 to 1, as BridgingSpace gives; "
            f"its values run from {rows.min():.3g} to {rows.max():.3g}."
        )
    np.minimum(rows.data, 1, out=rows.data)
    return rows


def _strongest_first(rows: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Row starts, columns and values, with each row's values in falling order."""
    # Positive floats sort as their bits do. Sorting bits and column as one number is fastest.
    keys = (~rows.data.view(np.uint32)).astype(np.uint64) << 32 | rows.indices.astype(np.uint64)
    for start, stop in zip(rows.indptr[:-1].tolist(), rows.indptr[1:].tolist(), strict=True):
        keys[start:stop].sort()
    values = (~(keys >> 32).astype(np.uint32)).view(np.float32)
    return rows.indptr.astype(np.int64), keys.astype(np.uint32), values


def _dot_products(rows: sparse.csr_array) -> np.ndarray:
    """Summed in column order, unlike BLAS, so the result is symmetric and equal on every CPU."""
    rows = rows.astype(np.float64)
    dots = np.empty((rows.shape[0], rows.shape[0]))

    def fill(part: slice) -> None:
        dots[:, part] = rows @ rows[part].T.toarray(order="C")

    thread_map(fill, blocks(rows.shape[0], LANES))
    return dots
