"""Scores for a clustering. A predicted label of -1 marks an item that was not placed."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.special import entr
from sklearn.metrics import normalized_mutual_info_score

from bkbook.labels import UNPLACED

_SEVERAL = (set, frozenset, list, tuple)


def purity(labels_true: Iterable[Any], labels_pred: Iterable[Any], average: str = "micro") -> float:
    """The share of items that carry their cluster's commonest label.

    An item's truth may be a set of labels. Items with none (an empty set, None or NaN) are left
    out. Unplaced items count as wrong.

    Args:
        average: "micro" weights clusters by size. "macro" weights them equally, and counts the
            unplaced items as one more cluster, of purity 0.
    """
    if average not in ("micro", "macro"):
        raise ValueError(f"average must be 'micro' or 'macro'; got {average!r}.")
    table, sizes, placed = _contingency(labels_true, labels_pred, several=True)
    right = table.max(axis=1).toarray().ravel() * placed
    return float(right.sum() / sizes.sum() if average == "micro" else np.mean(right / sizes))


def entropy(labels_true: Iterable[Any], labels_pred: Iterable[Any]) -> float:
    """How mixed the clusters are, weighted by size: 0 if pure, 1 if all classes mix evenly."""
    table, sizes, _ = _contingency(labels_true, labels_pred)
    if table.shape[1] == 1:
        return 0.0
    cells = table.tocoo()
    total = (sizes[cells.row] * entr(cells.data / sizes[cells.row])).sum()
    return float(total / sizes.sum() / np.log(table.shape[1]))


def nmi(labels_true: Iterable[Any], labels_pred: Iterable[Any]) -> float:
    """Normalised mutual information, from 0 to 1. Unplaced items are pooled as one cluster."""
    cells = _contingency(labels_true, labels_pred)[0].tocoo()
    classes, clusters = np.repeat(cells.col, cells.data), np.repeat(cells.row, cells.data)
    return float(normalized_mutual_info_score(classes, clusters))


def accuracy(labels_true: Iterable[Any], labels_pred: Iterable[Any]) -> float:
    """The share of items that are right under the best one-to-one match of clusters to classes."""
    table, sizes, placed = _contingency(labels_true, labels_pred)
    counts = table.toarray()[placed]
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / sizes.sum())


def nccg(labels_pred: Iterable[Any], relevant: Mapping[Any, Iterable[int]]) -> float:
    """Normalised cumulative cluster gain, the mean over topics.

    It is 1 when a topic's relevant items share a cluster and 0 when no two do. One giant cluster
    also scores 1, so report `shuffled` beside it. Each unplaced item is a cluster of its own.

    Args:
        relevant: For each topic, the row numbers of its relevant items. Topics with fewer than
            two are skipped.
    """
    clusters, placed = _clusters(labels_pred)
    clusters = np.where(placed[clusters], clusters, len(placed) + np.arange(len(clusters)))
    scores = []
    for topic, listed in relevant.items():
        rows = np.unique(list(listed))
        if len(rows) < 2:
            continue
        if rows.dtype.kind not in "iu" or rows[0] < 0 or rows[-1] >= len(clusters):
            raise ValueError(f"Topic {topic!r} must list row numbers, 0 to {len(clusters) - 1}.")
        counts = np.sort(np.unique(clusters[rows], return_counts=True)[1])[::-1]
        worst = len(rows) * (len(rows) - 1) / 2
        scores.append(1 - (np.arange(len(counts)) * counts).sum() / worst)
    if not scores:
        raise ValueError("NCCG needs a topic with two or more relevant items, and there is none.")
    return float(np.mean(scores))


def shuffled(labels_pred: Iterable[Any], random_state: int | None = 0) -> np.ndarray:
    """A random clustering with the same cluster sizes: the baseline for purity and NCCG."""
    return np.random.default_rng(random_state).permutation(np.array(list(labels_pred)))


def _clusters(labels_pred: Iterable[Any]) -> tuple[np.ndarray, np.ndarray]:
    """Each item's cluster as 0, 1, …, and for each cluster whether it is a real one."""
    codes, names = pd.factorize(pd.Series(list(labels_pred), dtype=object))
    if (codes < 0).any():
        raise ValueError("labels_pred holds None or NaN: mark an unplaced item with -1.")
    return codes, np.asarray(names != UNPLACED)


def _contingency(
    labels_true: Iterable[Any], labels_pred: Iterable[Any], several: bool = False
) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """Counts of labelled items, clusters by classes; each cluster's size; whether it is real."""
    truths = list(labels_true)
    clusters, placed = _clusters(labels_pred)
    if len(truths) != len(clusters):
        raise ValueError(f"There are {len(truths)} true labels but {len(clusters)} predicted.")
    items = np.arange(len(truths))
    if any(issubclass(kind, _SEVERAL) for kind in set(map(type, truths))):
        if not several:
            raise ValueError("Only purity accepts several true labels for an item.")
        sets = [set(truth) if isinstance(truth, _SEVERAL) else {truth} for truth in truths]
        items = np.repeat(items, [len(labels) for labels in sets])
        truths = [label for labels in sets for label in labels]
    classes = pd.factorize(pd.Series(truths, dtype=object))[0]
    items, classes = items[classes >= 0], classes[classes >= 0]
    if not len(items):
        raise ValueError("No item has a true label, so there is nothing to score.")
    sizes = np.bincount(clusters[np.unique(items)])
    table = sparse.csr_array((np.ones(len(items), np.int64), (clusters[items], classes)))
    used = np.flatnonzero(sizes)
    return table[used], sizes[used], placed[used]
