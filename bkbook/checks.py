"""Checks for the exercises. Each fails with a message that says what is wrong."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse


def close(
    got: Any,
    expected: Any,
    what: str,
    mistakes: Mapping[str, Any] | None = None,
    tolerance: float = 1e-4,
) -> None:
    """Require a number or array to be near the expected one.

    Args:
        what: Names the answer in the message.
        mistakes: Advice, each with the wrong value that calls for it.
    """
    assert got is not None, f"{what} is None. Is a `return` missing?"
    try:
        values = _numbers(got)
    except (TypeError, ValueError):
        raise AssertionError(f"{what} should be numeric, but is a {type(got).__name__}.") from None
    wanted = _numbers(expected)

    def matches(other: np.ndarray) -> bool:
        return values.shape == other.shape and np.allclose(values, other, 0, tolerance)

    if matches(wanted):
        return
    for advice, wrong in (mistakes or {}).items():
        assert not matches(_numbers(wrong)), f"{what} is wrong. {advice}"
    assert values.shape == wanted.shape, f"{what} has shape {values.shape}, not {wanted.shape}."
    assert not np.isnan(values).any(), f"{what} holds NaN. Is something divided by zero?"
    worst = np.unravel_index(np.abs(values - wanted).argmax(), wanted.shape)
    where = f" at {[int(i) for i in worst]}" if worst else ""
    raise AssertionError(f"{what} is {values[worst]:.4g}{where}, not {wanted[worst]:.4g}.")


def same_clusters(got: Any, expected: Any, what: str) -> None:
    """Require labels to group the items as expected, however the clusters are numbered."""
    assert np.shape(got) == np.shape(expected), (
        f"{what} should hold one label for each of {len(expected)} items."
    )
    mine, theirs = (pd.factorize(np.asarray(labels))[0] for labels in (got, expected))
    for item in np.flatnonzero(mine != theirs)[:1]:
        if theirs[item] in theirs[:item]:
            other = np.argmax(theirs == theirs[item])
            raise AssertionError(f"{what} separates items {other} and {item}, which go together.")
        other = np.argmax(mine == mine[item])
        raise AssertionError(f"{what} joins items {other} and {item}, which belong apart.")


def _numbers(value: Any) -> np.ndarray:
    return np.asarray(value.toarray() if sparse.issparse(value) else value, dtype=float)
