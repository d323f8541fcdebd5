"""Seconds from strings to labels on the four stand-ins, for the methods of `bench_short_texts`."""

import warnings
from functools import partial

import bkbook as bk
from benchmarks.bench_short_texts import load_minilm, methods
from benchmarks.measure import timed


def run() -> dict[str, dict[str, float]]:
    warnings.filterwarnings("ignore", "Texts with no words")
    collections = [bk.datasets.load(name) for name in bk.datasets.STAND_INS]
    seconds = {}
    for method, cluster in methods(load_minilm()).items():
        cluster(collections[0], 0)  # to warm it
        repeats = 1 if method == "refined, with MiniLM" else 3  # it encodes the background too
        seconds[method] = {
            d.name: round(timed(partial(cluster, d, 0), repeats)[1], 3) for d in collections
        }
    return seconds
