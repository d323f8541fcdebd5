"""How much each background document counts in the refinement."""

import numpy as np
from scipy import sparse

from bkbook.bridging.bag import damped

_SMOOTHING = 0.05
_NEGLIGIBLE = 1e-3


def relevance(texts: sparse.csr_array, documents: sparse.csr_array) -> np.ndarray:
    """A weight from 0 to 1 for each document, given the counts of distinct texts and documents.

    Left unweighted, documents on other subjects outnumber the texts and take over their clusters.
    A term's demand is its use in the texts over its supply from the other texts and the background.
    A document's fit is its terms' mean demand, where the texts' own is 1. It counts in full if its
    fit is half of theirs and half of the best documents'. Below that, its weight falls steeply.
    """
    if not documents.nnz:
        return np.zeros(documents.shape[0])
    documents = damped(documents).astype(np.float64)
    uses = np.bincount(texts.indices, minlength=texts.shape[1])
    by_others = np.maximum(uses - 1, 0)
    supply = by_others / uses.sum() + documents.sum(axis=0) / documents.sum()
    demand = uses / uses.sum() / (supply + _SMOOTHING / len(uses))
    own_fit = (by_others * demand).sum() / by_others.sum() if by_others.any() else 1
    fit = documents @ demand / np.maximum(documents.sum(axis=1), 1) / own_fit
    enough = max(1, np.quantile(fit, 0.99)) / 2
    weights = np.square(np.square(np.minimum(fit / enough, 1).astype(np.float32)))
    return np.where(weights >= _NEGLIGIBLE, weights, 0).astype(np.float64)
