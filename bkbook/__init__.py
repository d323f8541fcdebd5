"""Text clustering: bridge clustering for short texts, Random Indexing K-tree for many."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names load on first use, so that `bkbook --help` does not wait for numba and scikit-learn.
_HOME_OF = {
    "Analyzer": "text",
    "BagOfWords": "bridging.bag",
    "BridgingSpace": "bridging.space",
    "BridgeClustering": "bridging.estimator",
    "bridge_similarity": "bridging.similarity",
    "similarity": "bridging.similarity",
    "direct_clustering": "bridging.direct",
    "select_background": "bridging.selection",
    "BM25": "ktree.weights",
    "RandomIndexing": "ktree.random_indexing",
    "KTree": "ktree.tree",
    "KTreeClustering": "ktree.estimator",
    "load": "loading",
}
_SUBMODULES = [
    "checks",
    "datasets",
    "experiments",
    "inex",
    "ktree",
    "metrics",
    "plots",
    "readers",
    "report",
]
__all__ = [*_HOME_OF, *_SUBMODULES]


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"{__name__}.{name}")
    if name in _HOME_OF:
        return getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
