"""What the terminal shows of a clustering, line by line."""

from typing import Any

import numpy as np
import pandas as pd

from bkbook import metrics
from bkbook.labels import UNPLACED
from bkbook.readers.source import STANDARD_STREAM

_MOST_CLUSTERS_LISTED = 50


def heading(source: str, texts: pd.Series) -> str:
    return f"Texts:      {len(texts):,} from {source}, column {texts.name!r}"


def fit(model: Any, background: list[str] | None) -> list[str]:
    if background is None:
        cover = "none, so the texts served as their own (see --background)"
    else:
        cover = (
            f"{len(background):,} documents, which hold {model.coverage_:.0%} of the texts' words "
            f"and bridge {model.bridged_share_:.0%} of the texts"
        )
    chosen = "" if model.selection_ is None else ", chosen automatically (see --clusters)"
    return [f"Background: {cover}", f"Clusters:   {model.n_clusters_:,}{chosen}"]


def clusters(labels: np.ndarray, names: list[str]) -> list[str]:
    sizes = np.bincount(labels[labels != UNPLACED], minlength=len(names))
    used = np.flatnonzero(sizes)
    lines = [f"{c:>7}  {sizes[c]:>7,}  {names[c]}" for c in used[:_MOST_CLUSTERS_LISTED]]
    if len(used) > len(lines):
        lines.append(f"{'':>7}  {'':>7}  and {len(used) - len(lines):,} more clusters")
    if unplaced := np.count_nonzero(labels == UNPLACED):
        lines.append(f"{UNPLACED:>7}  {unplaced:>7,}  (unplaced: nothing to go on)")
    return ["", "cluster    texts  name", *lines, ""]


def scores(classes: pd.Series | None, labels: np.ndarray) -> list[str]:
    if classes is None:
        return []
    chance = metrics.purity(classes, metrics.shuffled(labels))
    return [
        f"Against {classes.name!r} ({classes.count():,} texts in {classes.nunique():,} classes): "
        f"purity {metrics.purity(classes, labels):.3f} (shuffled {chance:.3f}), "
        f"NMI {metrics.nmi(classes, labels):.3f}, accuracy {metrics.accuracy(classes, labels):.3f}"
    ]


def written(*paths: str | None) -> list[str]:
    if not any(paths):
        return ["Nothing was written: add --out clustered.csv or --report report.html."]
    files = [path for path in paths if path and path != STANDARD_STREAM]
    return [f"Wrote {', '.join(files)}."] if files else []
