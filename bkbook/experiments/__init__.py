"""The papers' protocols. Each returns a tidy DataFrame."""

from bkbook.experiments.backgrounds import compare_backgrounds, mixed_pool, wikipedia
from bkbook.experiments.bridging import METHODS, sweep
from bkbook.experiments.intervals import summarise

__all__ = ["METHODS", "compare_backgrounds", "mixed_pool", "summarise", "sweep", "wikipedia"]
