"""De Vries, Geva and De Vine's protocol."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from bkbook import metrics

Relevant = Mapping[str, Sequence[int]]  # for each topic, the rows of its relevant documents


def score(
    labels: Iterable[Any],
    truth: Sequence[Any] | None = None,
    relevant: Relevant | None = None,
    n_shuffles: int = 5,
) -> pd.DataFrame:
    """The track's measures of a clustering, each beside random clusters of the same sizes.

    Args:
        truth: Each document's categories, for purity.
        relevant: For each topic, the rows of its relevant documents, for NCCG.

    Returns:
        A row for each `measure`, with its `score` and the mean score of `random` clusters.
    """
    measures: dict[str, Callable[[Any], float]] = {}
    if truth is not None:
        for average in ("micro", "macro"):
            measures[f"{average} purity"] = partial(metrics.purity, truth, average=average)
    if relevant:
        measures["NCCG"] = partial(metrics.nccg, relevant=relevant)
    # As objects, or NumPy would turn the -1 among named clusters into a name.
    labels = np.array(list(labels), dtype=object)
    shuffles = [np.random.default_rng(seed).permutation(labels) for seed in range(n_shuffles)]
    rows = [
        (name, measure(labels), np.mean([measure(shuffle) for shuffle in shuffles]))
        for name, measure in measures.items()
    ]
    return pd.DataFrame(rows, columns=["measure", "score", "random"])
