"""The K-tree."""

import heapq
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from bkbook import storage
from bkbook.ktree import cutting, kernels
from bkbook.ktree.arrays import Arrays, quantise
from bkbook.ktree.kernels import NONE, ROOT, UNIT
from bkbook.ktree.vectors import as_rows, as_seed, one_ahead
from bkbook.labels import UNPLACED, canonical_order
from bkbook.parallel import blocks, progress
from bkbook.validation import whole_number


class KTree(ClusterMixin, BaseEstimator):
    """A balanced tree of centroids that grows as vectors arrive, compared by cosine.

    A vector's id is its arrival number. A zero or removed vector keeps its id and has label -1.
    Level 1 is the coarsest and level -1 the leaves. A level's clusters are numbered by size, so
    numbers can change when the tree does.

    Args:
        order: The most entries that a node holds, 3 or more.
        vector_folder: Keep the vectors in a temporary file in this folder, and not in memory.
            They take two bytes a dimension.
        random_state: Seeds the 2-means that splits a full node.

    Attributes:
        level_sizes_: The number of clusters at each level, coarsest first.
        labels_: Each vector's leaf.
    """

    def __init__(
        self,
        order: int = 50,
        *,
        vector_folder: storage.StrPath | None = None,
        random_state: int | None = 0,
    ):
        self.order = order
        self.vector_folder = vector_folder
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Insert the rows of `X` into an empty tree and then re-insert them, as the paper does."""
        X = as_rows(X)
        if not X.shape[0]:
            raise ValueError("There is no vector to build a tree from.")
        # Built aside, so that bad input leaves the old tree as it was.
        self.__dict__.update(type(self)(**self.get_params()).partial_fit(X).reinsert().__dict__)
        return self

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Insert the rows of `X`, in order. How they are cut into batches makes no difference."""
        X = as_rows(X, getattr(self, "n_features_in_", None))
        tree = self._reserve(*X.shape)
        quantise(X, tree.vectors[tree.n_vectors :])
        for batch in progress(blocks(X.shape[0], 10_000), "Inserting", unit="batch"):
            self._insert(batch.stop - batch.start)
        return self

    def reinsert(self) -> Self:
        """Send every vector down the finished tree again, to the leaf that it reaches now.

        Leaves that end empty are dropped, and those that end too full are split.
        """
        tree = self._changing()
        # Leaf by leaf, since neighbours take the same path and find its centroids in the cache.
        rows = np.lexsort([tree.ancestors(height) for height in range(tree.depth)])
        tree.rebuild(tree.parents, tree.descend(tree.vectors, rows, 0)[: tree.n_vectors])
        while len(full := np.flatnonzero(tree.nodes["count"][: tree.n_nodes] > self._order)):
            for leaf in full:
                tree.reserve_nodes()
                tree.n_nodes = kernels.settle(*tree.all, leaf, tree.n_nodes, self._order, self._rng)
        return self

    def remove(self, ids: Any) -> Self:
        """Remove and erase the vectors with these ids. If any id is wrong, none is removed."""
        tree = self._changing()
        ids = np.unique(ids if np.isscalar(ids) or isinstance(ids, np.ndarray) else list(ids))
        if len(ids) and (ids.dtype.kind not in "iu" or ids[0] < 0 or ids[-1] >= tree.n_vectors):
            raise ValueError(f"ids must be arrival numbers, from 0 to {tree.n_vectors - 1}.")
        ids = ids.astype(np.int64)
        kernels.remove(*tree.all, ids[tree.leaves[ids] != NONE])
        tree.vectors[ids] = 0
        has_lone_top = tree.depth > 1 and len(tree.entries(ROOT)) == 1
        if has_lone_top or 2 * np.count_nonzero(tree.parents == NONE) > tree.n_nodes:
            tree.rebuild(tree.parents, tree.leaves)
        return self

    @property
    def level_sizes_(self) -> list[int]:
        check_is_fitted(self)
        nodes = self._arrays.nodes[: self._arrays.n_nodes]
        heights = nodes["height"][nodes["size"] > 0]
        return np.bincount(heights, minlength=self._arrays.depth)[::-1].tolist()

    @property
    def labels_(self) -> np.ndarray:
        return self.labels()

    def labels(self, level: int = -1) -> np.ndarray:
        """Each vector's cluster at this level, by id."""
        height = self._height(level)
        return self._numbering(height)[1][self._arrays.ancestors(height)]

    def centroids(self, level: int = -1) -> np.ndarray:
        """The centroid of each cluster at this level, at unit length."""
        nodes = self._numbering(self._height(level))[0]
        return self._arrays.centroids[nodes] / np.float32(UNIT)

    def predict(self, X: Any, level: int = -1) -> np.ndarray:
        """The cluster at this level that each row reaches by following the nearest centroid."""
        height, vectors = self._height(level), self._quantised(X)
        reached = self._arrays.descend(vectors, np.arange(len(vectors)), height)
        return self._numbering(height)[1][reached]

    def rank(self, query: Any, level: int = -1, limit: int | None = None) -> np.ndarray:
        """A level's clusters, in the order to search them for a query.

        The first is the one that `predict` gives. Each later one comes from descending again,
        from the most similar node that was passed over so far.

        Args:
            query: One vector; or rows of vectors, which give a row of clusters each.
            limit: Stop after this many clusters, having looked at only part of the tree.

        Returns:
            Cluster numbers. A zero query has nothing to go on, and gets -1 throughout.
        """
        height = self._height(level)
        nodes, label_of_node = self._numbering(height)
        wanted = len(nodes) if limit is None else min(whole_number(limit, "limit"), len(nodes))
        query = query if sparse.issparse(query) else np.asarray(query)
        vectors = self._quantised(query.reshape(1, -1) if query.ndim == 1 else query)
        ranked = np.full((len(vectors), wanted), UNPLACED)
        for row in np.flatnonzero(vectors.any(axis=1)):
            ranked[row] = label_of_node[self._search(vectors[row], height, wanted)]
        return ranked[0] if query.ndim == 1 else ranked

    def cut(self, n_clusters: int) -> np.ndarray:
        """Labels for exactly `n_clusters` clusters, made by splitting along the tree.

        Equal vectors share a label, and a cut into more clusters subdivides a cut into fewer.
        """
        check_is_fitted(self)
        n_clusters = whole_number(n_clusters, "n_clusters")
        return cutting.cut(self._arrays, self._arrays.first_copies(), n_clusters, self._seed)

    def save(self, path: storage.StrPath) -> None:
        """Write the tree with its vectors. After `bkbook.load` it grows as it would have."""
        storage.write(path, self._to_saved())

    def _start(self, width: int, seed: int) -> None:
        self._order = whole_number(self.order, "order", 3)
        self._seed, self._rng = seed, np.random.default_rng(seed)
        self._arrays = Arrays(width, self.vector_folder)
        self._numberings: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        self.n_features_in_ = width

    def _reserve(self, n_more: int, width: int) -> Arrays:
        if not hasattr(self, "n_features_in_"):
            self._start(width, as_seed(self.random_state))
        tree = self._changing()
        tree.reserve_vectors(tree.n_vectors + n_more)
        tree.reserve_nodes(3 * n_more // self._order)  # leaves are seldom under a third full
        return tree

    def _insert(self, count: int) -> None:
        """Insert the next vectors, which are already in their places."""
        tree = self._arrays
        stop = tree.n_vectors + count
        while tree.n_vectors < stop:
            tree.reserve_nodes()
            tree.n_vectors, tree.n_nodes = kernels.insert(
                *tree.all, tree.n_vectors, stop, tree.n_nodes, self._order, self._rng
            )

    def _insert_batches(self, batches: Iterable[np.ndarray], n_rows: int, width: int) -> Self:
        """`partial_fit` on each batch, while another thread makes and stores the next."""
        tree = self._reserve(n_rows, width)

        def stored(row: int) -> Iterator[int]:
            for batch in batches:
                quantise(batch, tree.vectors[row : row + len(batch)])
                row += len(batch)
                yield len(batch)

        for count in one_ahead(stored(tree.n_vectors)):
            self._insert(count)
        return self

    def _changing(self) -> Arrays:
        check_is_fitted(self)
        if self.order != self._order:
            raise ValueError(
                f"This tree was built with order {self._order}: call fit to change it."
            )
        self._numberings.clear()
        self._arrays.folder = self.vector_folder
        return self._arrays

    def _height(self, level: int) -> int:
        check_is_fitted(self)
        depth = self._arrays.depth
        if not isinstance(level, int | np.integer) or not 1 <= abs(level) <= depth:
            raise ValueError(f"level must be from 1 to {depth} or -{depth} to -1; got {level!r}.")
        return int(depth - level if level > 0 else -level - 1)

    def _numbering(self, height: int) -> tuple[np.ndarray, np.ndarray]:
        """The node of each cluster at this height, and the cluster of each node."""
        if height not in self._numberings:
            nodes = canonical_order(self._arrays.ancestors(height))
            label_of_node = np.full(self._arrays.n_nodes + 1, UNPLACED)  # NONE indexes the last
            label_of_node[nodes] = np.arange(len(nodes))
            self._numberings[height] = nodes, label_of_node
        return self._numberings[height]

    def _quantised(self, X: Any) -> np.ndarray:
        X = as_rows(X, self.n_features_in_)
        return quantise(X, np.empty(X.shape, np.int16))

    def _search(self, vector: np.ndarray, height: int, wanted: int) -> list[int]:
        tree, passed_over = self._arrays, [(0.0, ROOT)]
        found: list[int] = []
        while len(found) < wanted:
            node = heapq.heappop(passed_over)[1]
            for _ in range(tree.nodes["height"][node] - height):
                children = tree.entries(node)
                cosines = kernels.cosines(tree.nodes, tree.centroids, children, vector)
                (_, node), *others = sorted(
                    zip((-cosines).tolist(), children.tolist(), strict=True)
                )
                for other in others:
                    heapq.heappush(passed_over, other)
            found.append(node)
        return found

    def _to_saved(self) -> storage.Saved:
        check_is_fitted(self)
        tree = self._arrays
        state = {"order": self._order, "seed": self._seed, "rng": self._rng.bit_generator.state}
        arrays = {"parents": tree.parents, "leaves": tree.leaves}
        return storage.Saved("KTree", state, arrays | {"vectors": tree.vectors[: tree.n_vectors]})

    @classmethod
    def _from_saved(cls, saved: storage.Saved) -> Self:
        vectors, leaves = saved.arrays["vectors"], saved.arrays["leaves"]
        if vectors.dtype != np.int16 or vectors.ndim != 2 or leaves.shape != vectors.shape[:1]:
            raise ValueError("the vectors do not match the tree")
        if isinstance(vectors, np.memmap):  # copy on write, so that `remove` spares the file
            vectors = np.memmap(str(vectors.filename), np.int16, "c", vectors.offset, vectors.shape)
        model = cls(saved.state["order"], random_state=saved.state["seed"])
        model._start(vectors.shape[1], as_seed(saved.state["seed"]))
        model._rng.bit_generator.state = saved.state["rng"]
        tree = model._arrays
        tree.vectors, tree.n_vectors = np.ascontiguousarray(vectors), len(vectors)
        tree.rebuild(saved.arrays["parents"], leaves)
        if tree.nodes["count"].max() > model._order:
            raise ValueError("a node holds more entries than the order allows")
        return model
