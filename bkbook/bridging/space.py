"""The Bridging space: each text as its cosines with the documents of a background."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from bkbook.bridging.bag import Analyse, BagOfWords, why_no_terms
from bkbook.bridging.encoding import Encoder, encode, unit_vectors
from bkbook.bridging.matrices import cosines, is_filled, unit_rows
from bkbook.validation import as_texts, whole_number

N_STRONGEST = 100
N_NEIGHBOURHOODS = 1500
_MOST_NEIGHBOURS = 30_000  # texts searched for neighbours


class Items(NamedTuple):
    """Texts or documents, as raw counts and as the unit vectors that are compared."""

    counts: sparse.csr_array
    vectors: Any

    def take(self, rows: Any) -> "Items":
        return Items(self.counts[rows], self.vectors[rows])

    def followed_by(self, others: "Items") -> "Items":
        stack = sparse.vstack if sparse.issparse(self.vectors) else np.vstack
        return Items(
            sparse.vstack([self.counts, others.counts]), stack([self.vectors, others.vectors])
        )


class BridgingSpace(TransformerMixin, BaseEstimator):
    """Re-express texts by their cosines with background documents (the paper's section 2.2).

    Args:
        weighting: "tf-idf" or "counts", as in `BagOfWords`, over texts and background together.
        background: Longer documents on the texts' subjects. It may be given to `fit` instead.
            Without one, up to 1,500 texts are each merged with their nearest neighbours to make it.
        encoder: A function from a list of texts to vectors, to use in place of the bag of words.
            Its negative cosines become 0.
        n_strongest: How many cosines each text keeps. By default all, or 100 with an encoder.
        analyzer: An `Analyzer`, or any function from a text to its terms. English by default.
        random_state: Picks the texts that make a missing background.

    Attributes:
        bag_: The fitted `BagOfWords`.
        background_: The documents, one for each column; or the texts that they were grown from.
        documents_: Their unit vectors.
    """

    def __init__(
        self,
        weighting: str = "tf-idf",
        *,
        background: Iterable[Any] | None = None,
        encoder: Encoder | None = None,
        n_strongest: int | None = None,
        analyzer: Analyse | None = None,
        random_state: int | None = 0,
    ):
        self.weighting = weighting
        self.background = background
        self.encoder = encoder
        self.n_strongest = n_strongest
        self.analyzer = analyzer
        self.random_state = random_state

    def fit(
        self, texts: Iterable[Any], y: Any = None, *, background: Iterable[Any] | None = None
    ) -> Self:
        """Learn the terms and their weights, and keep the background."""
        self._learn(as_texts(texts), y, background)
        return self

    def fit_transform(
        self, texts: Iterable[Any], y: Any = None, *, background: Iterable[Any] | None = None
    ) -> sparse.csr_array:
        """Fit, and return a sparse matrix of cosines: texts by background documents."""
        return self._cosines(self._learn(as_texts(texts), y, background)[0].vectors)

    def transform(self, texts: Iterable[Any]) -> sparse.csr_array:
        """The cosines of any texts with the fitted background."""
        check_is_fitted(self)
        return self._cosines(self._items(as_texts(texts)).vectors)

    def _learn(self, texts: list[str], y: Any, background: Any) -> tuple[Items, Items]:
        """Fit, and return the texts and the background's documents (none, if it was left out)."""
        _refuse_documents_as_y(y, len(texts))
        background = self.background if background is None else background
        documents = [] if background is None else as_texts(background, "background")
        if background is not None and not documents:
            raise ValueError("The background is empty. Give it documents, or leave it out.")
        bag = BagOfWords(self.weighting, analyzer=self.analyzer)
        counts = bag.fit_counts(texts + documents)
        if not counts.indptr[len(texts)]:
            raise ValueError(why_no_terms(texts, self.analyzer))
        if self.encoder is None:
            both = Items(counts, bag.weigh(counts))
        else:
            both = Items(counts, encode(self.encoder, texts + documents))
        own, others = both.take(slice(len(texts))), both.take(slice(len(texts), None))

        if not documents:
            centres, self.documents_ = _neighbourhoods(own.vectors, self.random_state)
            self.background_ = [texts[row] for row in centres]
        elif not is_filled(others.vectors).any():
            raise ValueError("The background is empty: its documents hold no words that count.")
        elif self.encoder is None and not others.counts.sum(axis=0)[own.counts.indices].any():
            raise ValueError("The background shares no word with any text, so it bridges nothing.")
        else:
            self.background_, self.documents_ = documents, others.vectors
        self.bag_ = bag
        return own, others

    def _items(self, texts: list[str]) -> Items:
        counts = self.bag_.counts(texts)
        if self.encoder is None:
            return Items(counts, self.bag_.weigh(counts))
        return Items(counts, encode(self.encoder, texts))

    def _cosines(self, vectors: Any) -> sparse.csr_array:
        if self.n_strongest is not None:
            return cosines(vectors, self.documents_, whole_number(self.n_strongest, "n_strongest"))
        return cosines(vectors, self.documents_, None if self.encoder is None else N_STRONGEST)


def _neighbourhoods(vectors: Any, random_state: int | None) -> tuple[np.ndarray, Any]:
    """A background made from the texts: some rows, and each one's sum with its neighbours."""
    rows = np.random.default_rng(random_state).permutation(np.flatnonzero(is_filled(vectors)))
    centres, pool = np.sort(rows[:N_NEIGHBOURHOODS]), vectors[np.sort(rows[:_MOST_NEIGHBOURS])]
    n_neighbours = int(np.ceil(np.sqrt(pool.shape[0]) / 2))
    merged = cosines(vectors[centres], pool, n_neighbours) @ pool
    if sparse.issparse(merged):
        return centres, unit_rows(merged.sorted_indices())
    return centres, unit_vectors(merged)


def _refuse_documents_as_y(y: Any, n_texts: int) -> None:
    """Let class labels through, unread, as a Pipeline needs. Anything else was a background."""
    if y is None:
        return
    values = list(y) if isinstance(y, Iterable) else []
    names = [value for value in values if isinstance(value, str)]
    are_class_names = len(set(names)) < n_texts and all(len(name.split()) < 5 for name in names)
    if len(values) != n_texts or not are_class_names:
        raise ValueError("The second argument is y, which is not used. Write background=documents.")
