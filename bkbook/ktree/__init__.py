"""De Vries, Geva and De Vine's Random Indexing K-tree."""

from importlib import import_module
from typing import Any

# Names load on first use, so that a process that only counts shards never waits for scikit-learn.
_HOME_OF = {
    "bag_of_tags": "tags",
    "cohesion": "vectors",
    "combine": "vectors",
    "unit_rows": "vectors",
    "index_collection": "indexing",
    "open_index": "indexing",
}
__all__ = list(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name in _HOME_OF:
        return getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
