"""From sparse term weights to flat clusters, by way of a K-tree."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from bkbook import storage
from bkbook.ktree import cutting, refinement
from bkbook.ktree.random_indexing import RandomIndexing
from bkbook.ktree.tree import KTree
from bkbook.ktree.vectors import as_seed, as_weights, unit_rows
from bkbook.labels import UNPLACED, canonical_labels
from bkbook.parallel import blocks, progress
from bkbook.validation import whole_number

_BATCH = 4096  # rows projected at a time, so that the float32 vectors never all exist at once


class KTreeClustering(ClusterMixin, BaseEstimator):
    """Random Indexing, a K-tree, a cut to exactly `n_clusters`, and passes that refine the cut.

    Equal rows share a label, and a row of zeros has label -1.

    Args:
        n_clusters: The number of clusters.
        order: The most entries that a node of the tree holds.
        n_components: Dimensions after Random Indexing.
        refine: Move rows between clusters, judged on the sparse weights. False leaves the tree's
            own cut: the paper's method, at an exact number of clusters.
        random_state: Seeds the index vectors and the tree.

    Attributes:
        labels_: Each row's cluster, numbered by size.
        cluster_centers_: Sparse unit centroids, clusters by terms.
        tree_: The `KTree`. Refinement does not change it.
        indexing_: The `RandomIndexing` that takes weights to the tree's space.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        order: int = 50,
        n_components: int = 1000,
        refine: bool = True,
        random_state: int | None = 0,
    ):
        self.n_clusters = n_clusters
        self.order = order
        self.n_components = n_components
        self.refine = refine
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, *, terms: Iterable[str] | None = None) -> Self:
        """Cluster term weights, documents by terms. `terms` goes to `RandomIndexing`."""
        n_clusters, seed = whole_number(self.n_clusters, "n_clusters"), as_seed(self.random_state)
        X = as_weights(X)
        if n_clusters > X.shape[0]:
            raise ValueError(f"Cannot make {n_clusters:,} clusters from {X.shape[0]:,} rows.")
        indexing = RandomIndexing(self.n_components, random_state=seed).fit(X, terms=terms)
        batches = progress(blocks(X.shape[0], _BATCH), "Growing the tree", unit="batch")
        tree = KTree(self.order, random_state=seed)._insert_batches(
            (indexing.transform(X[rows]) for rows in batches), X.shape[0], self.n_components
        )
        first_copies = tree.reinsert()._arrays.first_copies()
        labels = cutting.cut(tree._arrays, first_copies, n_clusters, seed)

        distinct, copies = np.unique(first_copies[labels != UNPLACED], return_counts=True)
        unit = unit_rows(X[distinct])
        if self.refine:
            labels[distinct] = refinement.refine(unit, copies, labels[distinct])
        self.labels_ = canonical_labels(labels[first_copies])
        sums = refinement.cluster_sums(unit, copies, self.labels_[distinct])[0]
        self.cluster_centers_ = unit_rows(sums)
        self.tree_, self.indexing_, self.n_features_in_ = tree, indexing, X.shape[1]
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The cluster with the nearest centroid; -1 for a row that shares no term with any.

        On the fitted rows this is close to `labels_`, but need not equal it.
        """
        check_is_fitted(self)
        return refinement.nearest(as_weights(X, self.n_features_in_), self.cluster_centers_)

    def save(self, path: storage.StrPath) -> None:
        """Write the model with its tree, for `bkbook.load`. Terms are kept only as hashes."""
        check_is_fitted(self)
        tree = self.tree_._to_saved()
        state = {"tree": tree.state, "refine": bool(self.refine)}
        arrays = {
            "labels": self.labels_,
            "centres": self.cluster_centers_,
            "term_keys": self.indexing_._keys,
        }
        storage.write(path, storage.Saved("KTreeClustering", state, tree.arrays | arrays))

    @classmethod
    def _from_saved(cls, saved: storage.Saved) -> Self:
        tree = KTree._from_saved(storage.Saved("KTree", saved.state["tree"], saved.arrays))
        centres, keys = as_weights(saved.arrays["centres"]), saved.arrays["term_keys"]
        if keys.dtype != np.uint64 or keys.shape != centres.shape[1:]:
            raise ValueError("the terms do not match the centroids")
        model = cls(
            centres.shape[0],
            order=tree.order,
            n_components=tree.n_features_in_,
            refine=saved.state["refine"],
            random_state=tree._seed,
        )
        indexing = RandomIndexing(tree.n_features_in_, random_state=tree._seed)
        model.tree_, model.indexing_ = tree, indexing._fit_keys(keys, tree._seed)
        model.labels_, model.cluster_centers_ = saved.arrays["labels"], centres
        model.n_features_in_ = len(keys)
        return model
