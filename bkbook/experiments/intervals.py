"""Means over runs, with confidence intervals."""

from collections.abc import Sequence

import pandas as pd
from scipy import stats


def summarise(runs: pd.DataFrame, by: str | Sequence[str], value: str = "purity") -> pd.DataFrame:
    """Average `value` over the runs in each group.

    Returns:
        A row for each group: its `by` columns, `mean`, and the `low` and `high` ends of Student's
        95% interval for that mean (NaN for a single run).
    """
    groups = runs.groupby([by] if isinstance(by, str) else list(by), sort=False)[value]
    mean = groups.mean()
    margin = groups.sem() * stats.t.ppf(0.975, groups.count() - 1)
    return pd.DataFrame({"mean": mean, "low": mean - margin, "high": mean + margin}).reset_index()
