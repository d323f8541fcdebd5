"""Picking a small background from a large mixed pool, without labels."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from bkbook.bridging.bag import Analyse
from bkbook.bridging.encoding import Encoder
from bkbook.bridging.matrices import row_of_entry
from bkbook.bridging.sampling import merge_equal, sample
from bkbook.bridging.space import BridgingSpace
from bkbook.validation import as_texts, whole_number

_ENOUGH_TEXTS = 5000
_N_BATCHES = 100
_N_STRONGEST = 300


def select_background(
    texts: Iterable[Any],
    pool: Iterable[Any],
    size: int,
    *,
    encoder: Encoder | None = None,
    analyzer: Analyse | None = None,
    random_state: int | None = 0,
) -> list[str]:
    """The `size` documents of the pool that reach the texts best, most useful first.

    The aim is the sum over the texts of their lengths in the Bridging space. A length is a square
    root, so a document gains most by reaching texts that the earlier picks have missed.

    Args:
        pool: Documents on any subjects. Repeats count once.
        encoder: As in `BridgingSpace`.
        analyzer: As in `BridgingSpace`.
        random_state: Picks the 5,000 texts that stand for a larger collection.
    """
    size, texts = whole_number(size, "size"), as_texts(texts)
    pool = [document for document in dict.fromkeys(as_texts(pool, "pool")) if document.strip()]
    if size > len(pool):
        raise ValueError(f"size is {size}, but the pool holds {len(pool)} distinct documents.")
    space = BridgingSpace(encoder=encoder, analyzer=analyzer, n_strongest=_N_STRONGEST)
    items, _ = space._learn(texts, None, pool)
    distinct = merge_equal(texts, items)
    rows, _ = sample(distinct, _ENOUGH_TEXTS, random_state)
    Z = space._cosines(items.vectors[distinct.first_text[rows]])
    text_of_entry, squares = row_of_entry(Z), Z.data.astype(np.float64) ** 2

    is_picked, picks = np.zeros(len(pool), bool), np.empty(0, np.int64)
    while len(picks) < size:
        reached = np.bincount(text_of_entry, squares * is_picked[Z.indices])[text_of_entry]
        gains = np.bincount(Z.indices, np.sqrt(reached + squares) - np.sqrt(reached), len(pool))
        ranked = np.argsort(np.where(is_picked, 1, -gains), kind="stable")
        picks = np.append(picks, ranked[: min(-(-size // _N_BATCHES), size - len(picks))])
        is_picked[picks] = True
    return [pool[row] for row in picks]
