"""The bridge function on forums7, against a dense product of the same shapes."""

from typing import Any

import bkbook as bk
from benchmarks.measure import timed


def run() -> dict[str, Any]:
    d = bk.datasets.load("forums7")
    Z = bk.BridgingSpace().fit_transform(d.texts, background=d.background)
    _, bridge = timed(lambda: bk.bridge_similarity(Z), repeats=20)
    dense = Z.toarray()
    transposed = dense.T.copy()
    _, general = timed(lambda: dense @ transposed, repeats=20)
    # Given one array twice, NumPy notices the symmetry and computes half.
    _, symmetric = timed(lambda: dense @ dense.T, repeats=20)
    return {
        "bridge seconds": round(bridge, 4),
        "times a general product": round(bridge / general, 2),
        "times a symmetric product": round(bridge / symmetric, 2),
    }
