"""The vector space of an indexed collection, into which its shards and later queries both go."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from bkbook import storage
from bkbook.ktree.random_indexing import RandomIndexing
from bkbook.ktree.vectors import combine
from bkbook.ktree.weights import bm25, inverse_frequencies
from bkbook.text import Analyzer
from bkbook.validation import as_texts

REPRESENTATIONS = ("text", "tags", "both")


@dataclass(frozen=True, repr=False)
class Space:
    """What the second pass needs to know of the whole collection.

    Attributes:
        frequencies: The number of documents that hold each term.
    """

    analyzer: Analyzer
    representation: str
    n_components: int
    seed: int
    frequencies: Mapping[str, int]
    n_documents: int
    average_length: float

    def vectors(self, counts: Mapping[str, Any], terms: Mapping[str, list[str]]) -> np.ndarray:
        """Documents' vectors, from their counts of "words" and "tags" and the columns' names."""
        parts = []
        if self.representation != "tags":
            parts.append(self._projected(counts["words"], terms["words"], "words"))
        if self.representation != "text":
            parts.append(self._projected(counts["tags"], terms["tags"], "tags"))
        return parts[0] if len(parts) == 1 else combine(*parts)

    def queries(self, texts: Iterable[str]) -> np.ndarray:
        """Vectors for texts, weighted as the collection is. Unknown words count for nothing."""
        if self.representation == "tags":
            raise ValueError("This index holds only tags, so a text cannot be compared with it.")
        counts = self.analyzer.count(as_texts(texts, "queries"))
        return self._projected(counts.matrix, counts.terms, "words")

    def _projected(self, counts: Any, terms: list[str], namespace: str) -> np.ndarray:
        if not terms:
            return np.zeros((counts.shape[0], self.n_components), np.float32)
        if namespace == "words":
            frequencies = np.array([self.frequencies.get(term, 0) for term in terms])
            idf = inverse_frequencies(frequencies, self.n_documents)
            counts = bm25(counts, idf, self.average_length)
        indexing = RandomIndexing(self.n_components, namespace=namespace, random_state=self.seed)
        return indexing.fit_transform(counts, terms=terms)

    def state(self) -> dict[str, Any]:
        """The fields, in a form that JSON can hold."""
        return vars(self) | {"analyzer": self.analyzer.settings()}

    @classmethod
    def from_saved(cls, saved: storage.Saved) -> Self:
        state = saved.state | {"analyzer": Analyzer(**saved.state["analyzer"])}
        return cls(**{name: state[name] for name in cls.__dataclass_fields__})
