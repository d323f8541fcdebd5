"""Placing more texts by the paper's own means: the bridge function and I2."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from bkbook.bridging.direct import pulls
from bkbook.bridging.similarity import bridge_similarity


class Members(NamedTuple):
    """The clustered texts, which new texts are compared with.

    Attributes:
        Z: The members in the Bridging space.
        labels: Their clusters.
        votes: Each one's weight over the root of its cluster's inside sum. A new text's bridge
            similarities, weighted so, add up to what I2 gains from it, to first order.
    """

    Z: sparse.csr_array
    labels: np.ndarray
    votes: np.ndarray

    def chances(self, Z: sparse.csr_array, n_links: int) -> np.ndarray:
        """Each cluster's share of the gains that a text offers, or zeros if it is not bridged."""
        gains = pulls(bridge_similarity(self.Z, n_links, Y=Z), self.labels, self.votes)
        totals = gains.sum(axis=1, keepdims=True, dtype=np.float64)
        return (gains / np.where(totals > 0, totals, 1)).astype(np.float32)

    def renumbered(self, order: np.ndarray) -> "Members":
        return Members(self.Z, np.argsort(order)[self.labels], self.votes)
