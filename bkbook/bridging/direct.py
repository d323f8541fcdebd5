"""CLUTO's direct method with the criterion I2, written from its published description."""

from typing import Any

import numpy as np
from scipy import sparse

from bkbook.bridging.kernels import improve_i2
from bkbook.bridging.matrices import refuse_if_too_large
from bkbook.labels import UNPLACED, canonical_labels
from bkbook.parallel import blocks, thread_map
from bkbook.validation import whole_number


def direct_clustering(
    S: Any,
    n_clusters: int,
    *,
    n_trials: int = 10,
    max_passes: int = 10,
    weights: Any = None,
    random_state: int | None = 0,
) -> np.ndarray:
    """Cluster to maximise I2: the sum over clusters of the root of the similarity inside each.

    A trial picks random seeds, puts each item with its most similar seed, and then moves items one
    at a time to wherever I2 gains most. The best trial wins.

    Args:
        S: Any symmetric matrix of similarities that are not negative. The diagonal counts.
        max_passes: A trial ends after this many passes over the items, or one with no move.
        weights: How many equal items each row stands for.

    Returns:
        Labels, with cluster 0 the largest. An item whose row is all zeros gets -1.
    """
    S = checked_similarities(S)
    n_clusters = whole_number(n_clusters, "n_clusters")
    n_trials = whole_number(n_trials, "n_trials")
    max_passes = whole_number(max_passes, "max_passes", least=0)
    weights = np.ones(len(S)) if weights is None else np.asarray(weights, dtype=np.float64)
    if weights.shape != (len(S),) or not ((weights > 0) & np.isfinite(weights)).all():
        raise ValueError(f"weights must be {len(S)} positive numbers, one for each row of S.")
    placed = S.any(axis=1)
    if n_clusters > placed.sum():
        raise ValueError(
            f"n_clusters is {n_clusters}, but only {placed.sum()} items are similar to anything."
        )
    if not placed.all():
        S = S[np.ix_(placed, placed)]
    labels = np.full(len(placed), UNPLACED)
    labels[placed] = best_trial(S, n_clusters, weights[placed], n_trials, random_state, max_passes)
    return canonical_labels(labels, weights)


def best_trial(
    S: np.ndarray,
    n_clusters: int,
    weights: np.ndarray,
    n_trials: int,
    random_state: int | None,
    max_passes: int = 10,
    in_threads: bool = True,
) -> np.ndarray:
    """The labels of the trial with the highest I2, on similarities already checked."""
    seeds = np.random.SeedSequence(random_state).spawn(n_trials)
    each: Any = thread_map if in_threads else map
    trials = each(lambda seed: trial(S, n_clusters, seed, weights, max_passes), seeds)
    return max(trials, key=lambda result: result[0])[1]


def trial(
    S: np.ndarray,
    n_clusters: int,
    seed: np.random.SeedSequence,
    weights: np.ndarray,
    max_passes: int = 10,
) -> tuple[float, np.ndarray]:
    """I2 and labels after one search from random seeds, on similarities already checked."""
    rng = np.random.default_rng(seed)
    seeds = rng.choice(len(S), n_clusters, replace=False)
    to_seeds = S[seeds]
    # Texts that resemble no seed are scattered, lest they all pile into the first cluster.
    anywhere = rng.integers(n_clusters, size=len(S))
    labels = np.where(to_seeds.any(axis=0), to_seeds.argmax(axis=0), anywhere)
    labels[seeds] = np.arange(n_clusters)
    orders = rng.permuted(np.tile(np.arange(len(S)), (max_passes, 1)), axis=1)
    return improve_i2(S, weights, labels, orders), labels


def pulls(S: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each column's summed similarity to the rows of each cluster; columns by clusters."""
    members = sparse.csr_array((weights.astype(np.float32), (labels, np.arange(len(labels)))))
    return (members @ S).T


def inside_sums(S: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The sum of the similarities inside each cluster."""
    return np.bincount(labels, weights * pulls(S, labels, weights)[np.arange(len(S)), labels])


def checked_similarities(S: Any) -> np.ndarray:
    """S as a dense float32 matrix, or an error that names what is wrong with it."""
    shape = np.shape(S)
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(f"S must be a square matrix of similarities; its shape is {shape}.")
    if sparse.issparse(S):
        refuse_if_too_large(*shape)
        S = S.astype(np.float32).toarray()
    S = np.ascontiguousarray(S, dtype=np.float32)
    least, most = S.min(initial=0), S.max(initial=0)
    if not np.isfinite([least, most]).all():
        raise ValueError("S holds NaN or infinity.")
    if least < 0:
        raise ValueError(f"S holds negative similarities, down to {least:.3g}: clip them at 0.")
    for part in blocks(len(S), 64):
        if np.abs(S[part, : part.stop] - S[: part.stop, part].T).max() > 1e-5 * most:
            raise ValueError("S is not symmetric: average it with its transpose.")
    return S
