"""From short texts to named clusters."""

import warnings
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from bkbook import storage
from bkbook.bridging import saving
from bkbook.bridging.bag import Analyse
from bkbook.bridging.count import choose_count
from bkbook.bridging.description import MOST_TEXTS, MOST_WORDS, describe_clusters, describe_links
from bkbook.bridging.direct import best_trial, inside_sums, pulls
from bkbook.bridging.encoding import Encoder
from bkbook.bridging.links import adopt_orphans, damp_hubs
from bkbook.bridging.matrices import is_filled
from bkbook.bridging.members import Members
from bkbook.bridging.refinement import Mixture, refine
from bkbook.bridging.relevance import relevance
from bkbook.bridging.sampling import Distinct, merge_equal, sample
from bkbook.bridging.similarity import bridge_similarity
from bkbook.bridging.space import N_STRONGEST, BridgingSpace, Items
from bkbook.labels import UNPLACED, canonical_labels, canonical_order
from bkbook.parallel import blocks, progress
from bkbook.validation import as_texts, whole_number

_BLOCK = 4096  # texts placed at a time


class _Bridged(NamedTuple):
    """Texts that are ready to cluster. `weights`, `Z` and `S` are of the items at `rows`."""

    texts: list[str]
    space: BridgingSpace
    distinct: Distinct
    items: Items
    documents: Items
    rows: np.ndarray
    weights: np.ndarray
    Z: sparse.csr_array
    S: np.ndarray
    share: float
    coverage: float


class BridgeClustering(ClusterMixin, BaseEstimator):
    """Cluster short texts by the background documents that link them.

    Args:
        n_clusters: How many clusters to make, or "auto" to choose, from 2 to 100.
        n_links: How many of a pair's strongest links count: the paper's k.
        refine: Improve the clusters with a model of their words (chapter 10). False gives the
            paper's method, which leaves out texts that share no word with the background.
        background: Longer documents on the texts' subjects. It may be given to `fit` instead.
            Without one, the texts serve as their own.
        encoder: A function from a list of texts to vectors, to bridge on in place of words.
        weighting: "tf-idf" or "counts", as in `BagOfWords`.
        analyzer: An `Analyzer`, or any function from a text to its terms. English by default.
        n_trials: Searches from random seeds, of which the best is kept.
        sample_size: With more distinct texts than this, a sample is bridged and the result carried
            to the rest. It grows to 20 texts a cluster, or 5 a cluster past 10,000 texts.

    Attributes:
        labels_: Each text's cluster, 0 the largest, or -1 if there was nothing to go on.
        confidence_: From 0 to 1: the probability of a text's cluster as judged from the other
            texts or, with `refine=False`, that cluster's share of the text's pull.
        n_clusters_: The number of clusters.
        selection_: Under "auto", the score of each number of clusters that was tried.
        bridged_share_: The share of (sampled) texts with words that reach the background.
        coverage_: The share of the texts' words, stop words aside, that the background holds.
        space_: The fitted `BridgingSpace`.
    """

    selection_: pd.DataFrame | None
    _placer: Mixture | Members
    _texts: list[str] | None  # None in a loaded model
    _described: list[dict[str, Any]] | None  # made when first needed
    _probes: tuple[Any, Any]  # what a loaded model's encoder and analyser must return

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        n_links: int = 10,
        refine: bool = True,
        background: Iterable[Any] | None = None,
        encoder: Encoder | None = None,
        weighting: str = "tf-idf",
        analyzer: Analyse | None = None,
        n_trials: int = 10,
        sample_size: int = 3000,
        random_state: int | None = 0,
    ):
        self.n_clusters = n_clusters
        self.n_links = n_links
        self.refine = refine
        self.background = background
        self.encoder = encoder
        self.weighting = weighting
        self.analyzer = analyzer
        self.n_trials = n_trials
        self.sample_size = sample_size
        self.random_state = random_state

    def fit(
        self, texts: Iterable[Any], y: Any = None, *, background: Iterable[Any] | None = None
    ) -> Self:
        """Cluster the texts. `y` is never read; it is there for scikit-learn's pipelines."""
        bridged = self._bridge(as_texts(texts), y, background)
        self._cluster(bridged)
        _warn_of_empty(np.flatnonzero(bridged.distinct.item_of_text == UNPLACED))
        return self

    def fit_predict(
        self, texts: Iterable[Any], y: Any = None, *, background: Iterable[Any] | None = None
    ) -> np.ndarray:
        """Cluster the texts, and return their labels."""
        return self.fit(texts, y, background=background).labels_

    def predict(self, texts: Iterable[Any]) -> np.ndarray:
        """The cluster of each new text, or -1 if there is nothing to go on."""
        return self._place(self._items(texts))[0]

    def predict_proba(self, texts: Iterable[Any]) -> np.ndarray:
        """Texts by clusters: each row adds up to 1, or is zeros if its text cannot be placed."""
        chances = list(self._chances(self._items(texts)))
        return np.vstack([np.empty((0, self.n_clusters_), np.float32), *chances])

    def assign(self, texts: Iterable[Any]) -> pd.DataFrame:
        """A row for each new text, with its `cluster`, `cluster_name` and `confidence`."""
        labels, confidence = self._place(self._items(texts))
        names = np.array([*self.cluster_names_, ""], dtype=object)[labels]
        return pd.DataFrame({"cluster": labels, "cluster_name": names, "confidence": confidence})

    @property
    def cluster_names_(self) -> list[str]:
        """Each cluster's three most telling words."""
        return [", ".join(cluster["words"][:3]) for cluster in self._descriptions()]

    def describe(self, n_words: int = 5, n_texts: int = 3) -> pd.DataFrame:
        """Each cluster's `size`, its telling `words` (up to 30) and `typical_texts` (up to 10)."""
        n_words, n_texts = whole_number(n_words, "n_words", 0), whole_number(n_texts, "n_texts", 0)
        if n_words > MOST_WORDS or n_texts > MOST_TEXTS:
            raise ValueError(f"describe gives {MOST_WORDS} words and {MOST_TEXTS} texts at most.")
        table = pd.DataFrame(self._descriptions()).rename_axis("cluster")
        table["words"] = table["words"].str[:n_words]
        table["typical_texts"] = table["typical_texts"].str[:n_texts]
        return table

    def explain(self, first: int, second: int) -> pd.DataFrame:
        """The background documents that link two of the fitted texts, given by position.

        Returns:
            A row for each of the strongest links: its strength, the words that each text shares
            with the document, and the document's opening.
        """
        check_is_fitted(self)
        if self._texts is None:
            raise ValueError("A saved model holds neither texts nor background, so cannot explain.")
        last = max(whole_number(row, "A text's position", least=0) for row in (first, second))
        if last >= len(self._texts):
            raise ValueError(f"The texts' positions run from 0 to {len(self._texts) - 1}.")
        return describe_links(self.space_, [self._texts[first], self._texts[second]], self._n_links)

    def save(self, path: storage.StrPath) -> None:
        """Write the model to one file, whole or not at all, for `bkbook.load`."""
        check_is_fitted(self)
        storage.write(path, saving.pack(self))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "labels_")

    _from_saved = classmethod(saving.unpack)
    _attach = saving.attach

    def _wanted(self) -> int | None:
        """The number of clusters, or None if it is to be chosen."""
        if isinstance(self.n_clusters, str) and self.n_clusters.lower() == "auto":
            return None
        return whole_number(self.n_clusters, 'n_clusters, unless "auto",')

    def _bridge(self, texts: list[str], y: Any, background: Any) -> _Bridged:
        """The first half of `fit`. Its only random draws are a sample and a missing background."""
        wanted = self._wanted() or 1
        for name in ("n_links", "n_trials", "sample_size"):
            whole_number(getattr(self, name), name)
        space = self._new_space()
        own, documents = space._learn(texts, y, background)
        distinct = merge_equal(texts, own)
        items = own.take(distinct.first_text)
        if wanted > (n_items := len(distinct.weights)):
            raise ValueError(
                f"n_clusters is {wanted}, but there are only {n_items} distinct texts with words."
            )

        size = max(self.sample_size, min(20 * wanted, 10_000), 5 * wanted)
        rows, weights = sample(distinct, size, self.random_state)
        Z = space._cosines(items.vectors[rows])
        share = float(np.average(is_filled(Z), weights=weights))
        if self.refine:
            Z = damp_hubs(adopt_orphans(Z, items.vectors[rows], weights, wanted), weights)
        reaches = is_filled(Z)
        if wanted > reaches.sum():
            raise ValueError(
                f"n_clusters is {wanted}, but only {reaches.sum()} distinct texts reach the "
                "background. Use refine=True, or a background closer to the texts."
            )
        rows, weights, Z = rows[reaches], weights[reaches], Z[reaches]
        S, coverage = bridge_similarity(Z, self.n_links), _coverage(own, documents)
        return _Bridged(
            texts, space, distinct, items, documents, rows, weights, Z, S, share, coverage
        )

    def _cluster(self, bridged: _Bridged) -> None:
        """The second half of `fit`: search the similarities, then place every text."""
        distinct, items = bridged.distinct, bridged.items
        rows, weights, S = bridged.rows, bridged.weights, bridged.S
        if wanted := self._wanted():
            self.n_clusters_, self.selection_ = wanted, None
        else:
            chosen = choose_count(S, weights, self.n_trials, self.random_state)
            self.n_clusters_, self.selection_ = chosen
        found = best_trial(S, self.n_clusters_, weights, self.n_trials, self.random_state)

        self.space_, self._n_links = bridged.space, self.n_links
        self.bridged_share_, self.coverage_ = bridged.share, bridged.coverage
        labels = np.full(len(distinct.weights), UNPLACED)
        labels[rows] = found
        if self.refine:
            pull = pulls(S, found, weights)[np.arange(len(S)), found]
            central = rows[pd.Series(pull).groupby(found).idxmax().to_numpy()]
            labels, confidence = self._refine(
                items, bridged.documents, labels, distinct.weights, central
            )
        else:
            votes = weights / np.sqrt(np.maximum(inside_sums(S, found, weights), 1e-30))[found]
            self._placer = Members(bridged.Z, found, votes)
            confidence = np.empty(len(labels), np.float32)
            others = np.flatnonzero(labels == UNPLACED)
            labels[others], confidence[others] = self._place(items.take(others))
            gains = pulls(S, found, votes)
            confidence[rows] = gains[np.arange(len(S)), found] / gains.sum(axis=1)

        self._placer = self._placer.renumbered(canonical_order(labels, distinct.weights))
        labels = canonical_labels(labels, distinct.weights)
        self.labels_ = np.append(labels, UNPLACED)[distinct.item_of_text]
        self.confidence_ = np.append(confidence, np.float32(0))[distinct.item_of_text]
        self._texts, self._described = bridged.texts, None

    def _new_space(self) -> BridgingSpace:
        return BridgingSpace(
            self.weighting,
            background=self.background,
            encoder=self.encoder,
            n_strongest=N_STRONGEST if self.refine else None,
            analyzer=self.analyzer,
            random_state=self.random_state,
        )

    def _refine(
        self,
        items: Items,
        documents: Items,
        start: np.ndarray,
        weights: np.ndarray,
        central: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        counted = relevance(items.counts, documents.counts)
        kept = np.flatnonzero(counted)
        self._placer, chances = refine(
            items.followed_by(documents.take(kept)),
            np.pad(start, (0, len(kept)), constant_values=UNPLACED),
            np.append(weights, counted[kept]),
            central,
        )
        labels = self._place(items)[0]
        if not np.bincount(labels + 1, minlength=self.n_clusters_ + 1)[1:].all():
            labels[central] = start[central]
        return labels, chances[np.arange(len(labels)), labels] * (labels != UNPLACED)

    def _items(self, texts: Iterable[Any]) -> Items:
        check_is_fitted(self)
        return self.space_._items(as_texts(texts))

    def _chances(self, items: Items) -> Iterable[np.ndarray]:
        for part in progress(blocks(items.counts.shape[0], _BLOCK), "Placing", unit="block"):
            if isinstance(self._placer, Mixture):
                yield self._placer.chances(items.take(part))
            else:
                Z = self.space_._cosines(items.vectors[part])
                yield self._placer.chances(Z, self._n_links)

    def _place(self, items: Items) -> tuple[np.ndarray, np.ndarray]:
        labels, confidence = [np.empty(0, np.int64)], [np.empty(0, np.float32)]
        for chances in self._chances(items):
            confidence.append(chances.max(axis=1))
            labels.append(np.where(confidence[-1] > 0, chances.argmax(axis=1), UNPLACED))
        return np.concatenate(labels), np.concatenate(confidence)

    def _descriptions(self) -> list[dict[str, Any]]:
        check_is_fitted(self)
        if self._described is None:
            self._described = describe_clusters(
                self._texts or [], self.labels_, self.confidence_, self.space_.analyzer
            )
        return self._described


def _coverage(texts: Items, documents: Items) -> float:
    """1 if there is no background, since the texts then serve as their own."""
    held: sparse.csr_array = (documents if documents.counts.shape[0] else texts).counts
    uses = texts.counts.sum(axis=0)
    return float(uses[held.sum(axis=0) > 0].sum() / uses.sum())


def _warn_of_empty(rows: np.ndarray) -> None:
    if len(rows):
        listed = ", ".join(map(str, rows[:5])) + (", …" if len(rows) > 5 else "")
        warnings.warn(
            f"Texts with no words to go on have label -1: {len(rows):,} of them, at rows {listed} "
            "(counting from 0).",
            stacklevel=3,
        )
