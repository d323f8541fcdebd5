"""Chapter 11's figure."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from bkbook.plots.style import COLOURS


def purity_by_background(summary: pd.DataFrame, chance: float, title: str) -> None:
    """A bar for each `background` in a table from `summarise`, beside the purity of chance."""
    _, axes = plt.subplots(figsize=(7, 2.9))
    margins = np.abs(summary[["low", "high"]].to_numpy().T - summary["mean"].to_numpy())
    colour = COLOURS["bridge function, refined"]
    axes.barh(summary["background"], summary["mean"], 0.6, xerr=margins, color=colour, capsize=3)
    axes.axvline(chance, color=COLOURS["random"], linestyle="--", label="shuffled clusters")
    axes.set(xlim=(0, 1), xlabel="Purity (mean and 95% interval)", ylabel="Background", title=title)
    axes.set_yticks(range(len(summary)), summary["background"], parse_math=False)
    axes.invert_yaxis()
    axes.legend(loc="upper right")
