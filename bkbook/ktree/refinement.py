"""Improving flat clusters on the sparse weights, which the projection only approximates.

The criterion is the sum over clusters of the length of the sum of their unit rows: n times the
cohesion. Rows find a likely cluster through an inverted index of the centroids' heavier terms.
"""

import numpy as np
from scipy import sparse

from bkbook.labels import UNPLACED
from bkbook.parallel import blocks, kernel, progress, thread_count, thread_map

_MOST_PASSES = 12
_ENOUGH = 0.004  # a pass that raises the criterion by a smaller share is the last
_LIGHTEST = 0.03  # weight in a unit centroid that the inverted index keeps
_BLOCK = 2048

Array = np.ndarray
Rows = tuple[Array, Array, Array]  # a CSR matrix's indptr, indices and data


def refine(X: sparse.csr_array, copies: Array, labels: Array) -> Array:
    """Better labels for unit rows, each of which stands for `copies` equal ones.

    No cluster is emptied, and the criterion never ends lower than it began.
    """
    sums = cluster_sums(X, copies, labels)
    best, best_labels, previous = _criterion(_lengths(sums)), labels, 0.0

    # A cluster's centroid holds its members where they are, so start from its most typical row.
    by_typicality = np.lexsort((-_dots(X, sums, labels), labels))
    typical = by_typicality[np.unique(labels[by_typicality], return_index=True)[1]]
    labels = _moved(labels, nearest(X, X[typical], lightest=_LIGHTEST))

    for passes in progress(range(_MOST_PASSES + 1), "Refining", unit="pass"):
        sums = cluster_sums(X, copies, labels)
        lengths = _lengths(sums)
        if (criterion := _criterion(lengths)) > best:
            best, best_labels = criterion, labels
        if passes == _MOST_PASSES or criterion < previous * (1 + _ENOUGH):
            break
        previous = criterion
        # A row considers only the nearest other cluster. The one that gains most is often a tiny
        # one, and every row would pour into it at once.
        others = nearest(X, sums, barred=labels, lightest=_LIGHTEST)
        joining = _growth(lengths[others], _dots(X, sums, others), copies)
        leaving = _growth(lengths[labels], _dots(X, sums, labels), -copies)
        labels = _moved(labels, np.where(joining + leaving > 0, others, UNPLACED))
    return best_labels


def nearest(
    X: sparse.csr_array, sums: sparse.csr_array, barred: Array | None = None, lightest: float = 0
) -> Array:
    """For each row, the cluster whose sum has the highest cosine; unplaced if none is positive.

    Args:
        barred: A cluster for each row to leave out.
        lightest: Ignore a unit centroid's weights below this.
    """
    centres = sums.copy()
    lengths = np.maximum(_lengths(sums), 1e-30).astype(np.float32)
    centres.data /= np.repeat(lengths, np.diff(sums.indptr))
    centres.data[np.abs(centres.data) < lightest] = 0
    centres.eliminate_zeros()
    index = _rows(centres.T.tocsr())
    chosen = np.full(X.shape[0], UNPLACED) if barred is None else barred.copy()
    thread_map(
        lambda rows: _choose(_rows(X), rows.start, rows.stop, index, len(lengths), chosen),
        blocks(len(chosen), _BLOCK),
    )
    return chosen


def cluster_sums(X: sparse.csr_array, copies: Array, labels: Array) -> sparse.csr_array:
    """The sum of each cluster's rows, clusters by terms."""
    rows = np.arange(len(labels), dtype=np.int32)
    members = sparse.csr_array((copies.astype(np.float32), (labels.astype(np.int32), rows)))
    shares = blocks(members.shape[0], -(-members.shape[0] // (4 * thread_count())))
    return sparse.vstack(thread_map(lambda share: members[share] @ X, shares), format="csr")


def _rows(X: sparse.csr_array) -> Rows:
    return X.indptr, X.indices, X.data


def _lengths(sums: sparse.csr_array) -> Array:
    clusters = np.repeat(np.arange(sums.shape[0]), np.diff(sums.indptr))
    return np.sqrt(np.bincount(clusters, sums.data.astype(np.float64) ** 2, sums.shape[0]))


def _growth(length: Array, dot: Array, added: Array) -> Array:
    """How much a sum lengthens with `added` copies of a unit row, given their product."""
    return np.sqrt(np.maximum(length**2 + 2 * added * dot + added**2, 0)) - length


def _criterion(lengths: Array) -> float:
    return float(lengths.cumsum()[-1])  # added in order, so the same on every CPU


def _dots(X: sparse.csr_array, sums: sparse.csr_array, clusters: Array) -> Array:
    """Each row's product with the sum of its cluster in `clusters`; 0 if it has none."""
    narrow = clusters.astype(np.min_scalar_type(sums.shape[0]))  # NumPy radix-sorts short integers
    rows, dots = np.argsort(narrow, kind="stable"), np.zeros(len(clusters))
    thread_map(
        lambda share: _multiply(_rows(X), share, _rows(sums), X.shape[1], clusters, dots),
        np.array_split(rows[clusters[rows] != UNPLACED], thread_count()),
    )
    return dots


@kernel
def _choose(X: Rows, start: int, stop: int, index: Rows, n_clusters: int, chosen: Array) -> None:
    """Replace each row's cluster in `chosen` by the best of the others."""
    (starts, terms, weights), (lists, clusters, centre_weights) = X, index
    scores = np.empty(n_clusters, np.float32)
    bits = scores.view(np.int32)  # positive floats order as their bits do, and those vectorise
    for row in range(start, stop):
        scores[:] = 0
        for entry in range(starts[row], starts[row + 1]):
            term, weight = terms[entry], weights[entry]
            for posting in range(np.uint64(lists[term]), np.uint64(lists[term + 1])):
                scores[np.uint32(clusters[posting])] += weight * centre_weights[posting]
        if chosen[row] != UNPLACED:
            scores[chosen[row]] = 0
        highest = np.int32(0)
        for cluster in range(len(bits)):
            highest = max(highest, bits[cluster])
        first = np.int32(len(bits))
        for cluster in range(len(bits)):
            first = min(first, np.int32(cluster) if bits[cluster] == highest else np.int32(2**30))
        chosen[row] = first if highest else UNPLACED


@kernel
def _multiply(X: Rows, rows: Array, sums: Rows, n_terms: int, clusters: Array, dots: Array) -> None:
    """Rows come cluster by cluster, so each sum is spread out only once."""
    (starts, terms, weights), (sum_starts, sum_terms, sum_weights) = X, sums
    spread, held = np.zeros(n_terms, np.float32), 0
    for position, row in enumerate(rows):
        if clusters[row] != held or not position:
            for entry in range(sum_starts[held], sum_starts[held + 1]):
                spread[sum_terms[entry]] = 0
            held = clusters[row]
            for entry in range(sum_starts[held], sum_starts[held + 1]):
                spread[sum_terms[entry]] = sum_weights[entry]
        dot = 0.0
        for entry in range(starts[row], starts[row + 1]):
            dot += np.float64(weights[entry]) * spread[terms[entry]]
        dots[row] = dot


@kernel
def _moved(labels: Array, targets: Array) -> Array:
    """Labels after each row with a target moves to it, unless it is the last of its cluster."""
    labels, sizes = labels.copy(), np.zeros(len(labels), np.int64)
    for label in labels:
        sizes[label] += 1
    for row in range(len(labels)):
        if targets[row] != UNPLACED and sizes[labels[row]] > 1:
            sizes[labels[row]] -= 1
            sizes[targets[row]] += 1
            labels[row] = targets[row]
    return labels
