"""The two changes that the default method makes to the Bridging space before it clusters."""

from typing import Any

import numpy as np
from scipy import sparse

from bkbook.bridging.matrices import cosines, is_filled, row_of_entry, with_values
from bkbook.bridging.space import N_STRONGEST


def damp_hubs(Z: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    """Weaken documents that link everything: divide cosines by the fourth root of their total."""
    totals = np.bincount(Z.indices, Z.data * weights[row_of_entry(Z)])
    values = Z.data / np.sqrt(np.sqrt(totals))[Z.indices]
    return with_values(Z, values * (Z.data.max(initial=0) / values.max(initial=1e-30)))


def adopt_orphans(
    Z: sparse.csr_array, vectors: Any, weights: np.ndarray, n_clusters: int
) -> sparse.csr_array:
    """Let texts that reach no document serve as documents, so that their own words can link them.

    One that resembles no other text either is left out, unless the clusters could not be filled.
    """
    orphans = np.flatnonzero(~is_filled(Z))
    if not len(orphans):
        return Z
    to_orphans = cosines(vectors, vectors[orphans], N_STRONGEST)
    has_company = weights @ (to_orphans > 0) > 1
    if len(weights) - np.count_nonzero(~has_company) < n_clusters:
        has_company[:] = True
    return sparse.hstack([Z, to_orphans[:, has_company]], format="csr")
