"""The two passes over a collection: its statistics from the shards, and then its vectors."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from bkbook import storage
from bkbook.inex.sources import BadFile, XmlFile
from bkbook.ktree.shards import count_shards
from bkbook.ktree.space import Space
from bkbook.parallel import progress
from bkbook.text import Analyzer


@dataclass
class Census:
    """What the first pass learns of a collection: its shards, ids and term statistics."""

    shards: list[tuple[Path, np.ndarray]] = field(default_factory=list)  # with the rows to keep
    ids: dict[str, None] = field(default_factory=dict)  # a set that keeps its order
    skipped: list[BadFile] = field(default_factory=list)
    frequencies: Counter[str] = field(default_factory=Counter)
    n_words: int = 0
    resumed_shards: int = 0

    def add(self, path: Path) -> None:
        shard, rows = storage.read(path), []
        self.skipped += [BadFile(*file) for file in shard.state["skipped"]]
        for row, document in enumerate(shard.state["ids"]):
            if document in self.ids:
                reason = f"repeats the id {document} of an earlier file"
                self.skipped.append(BadFile(shard.state["files"][row], reason))
            else:
                self.ids[document] = None
                rows.append(row)
        self.shards.append((path, np.array(rows, np.int64)))
        words = shard.arrays["words"][self.shards[-1][1]]
        frequencies = np.bincount(words.indices, minlength=words.shape[1]).tolist()
        self.frequencies.update(dict(zip(shard.state["words"], frequencies, strict=True)))
        self.n_words += int(words.data.sum(dtype=np.int64))

    def space(self, analyzer: Analyzer, representation: str, n_components: int, seed: int) -> Space:
        statistics = self.frequencies, len(self.ids), self.n_words / len(self.ids)
        return Space(analyzer, representation, n_components, seed, *statistics)

    def vectors(self, space: Space) -> Iterator[np.ndarray]:
        """The second pass: each shard, weighted and projected."""
        for path, rows in self.shards:
            shard = storage.read(path)
            yield space.vectors(
                {name: matrix[rows] for name, matrix in shard.arrays.items()}, shard.state
            )

    def categories(self) -> Iterator[list[str]]:
        for path, rows in self.shards:
            listed = storage.read(path).state["categories"]
            yield from (listed[row] for row in rows)


def take_census(
    files: Iterable[XmlFile | BadFile],
    folder: Path,
    text: str,
    analyzer: Analyzer,
    shard_size: int = 500,
    n_jobs: int = -1,
) -> Census:
    """The first pass: count every shard into `folder`, and add up the collection's statistics."""
    census, shards = Census(), count_shards(files, folder, text, analyzer, shard_size, n_jobs)
    for path, resumed in progress(shards, "Counting", unit="shard"):
        census.add(path)
        census.resumed_shards += resumed
    return census
