"""Real collections, downloaded on first use. data/README.md has a card for each."""

from bkbook.datasets.files import MissingData, fetch, fetch_all, missing
from bkbook.datasets.short_texts import NAMES, STAND_INS, Collection, load, load_med

__all__ = [
    "NAMES",
    "STAND_INS",
    "Collection",
    "MissingData",
    "fetch",
    "fetch_all",
    "load",
    "load_med",
    "missing",
]
