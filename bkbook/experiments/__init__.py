"""The papers' protocols. Each returns a tidy DataFrame."""

from bkbook.experiments.intervals import summarise

__all__ = ["summarise"]
