"""The book's figures, kept out of the chapters' sight."""

from bkbook.plots.style import COLOURS, PALETTE, use_style

__all__ = ["COLOURS", "PALETTE", "use_style"]
