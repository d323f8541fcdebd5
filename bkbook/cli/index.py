"""`bkbook index` and `bkbook evaluate`."""

import argparse
from pathlib import Path
from typing import Any

import bkbook as bk

_TEXTS = {"full": "text", "entities": "entity_text", "entity-links": "entity_link_text"}


def add_commands(commands: Any) -> None:
    summary = "cluster a collection of INEX XML articles with a Random Indexing K-tree"
    parser = commands.add_parser("index", help=summary, description=summary)
    parser.set_defaults(run=_index)
    add = parser.add_argument
    add("source", nargs="+", metavar="SOURCE", help="an XML file, a folder or a tar archive")
    add("--out", required=True, metavar="DIR", help="where to write; a second run resumes here")
    add(
        "--clusters",
        type=_counts,
        default=[],
        metavar="N,N,...",
        help="write a solution file for each of these numbers of clusters, such as 100,1000",
    )
    add(
        "--representation",
        choices=("text", "tags", "both"),
        default="text",
        help="BM25 words, the bag of entity tags, or their sum (default: text)",
    )
    add(
        "--text",
        choices=_TEXTS,
        default="full",
        help="all words, those within any entity tag, or only entity-tagged links (default: full)",
    )
    add("--language", default="english", help="the stemmer's language (default: english)")
    add("--order", type=int, default=50, metavar="M", help="most entries in a node (default: 50)")
    add("--dimensions", type=int, default=1000, metavar="R", help="of a vector (default: 1000)")
    add("--jobs", type=int, default=-1, metavar="N", help="processes (default: one for each core)")
    add("--seed", type=int, default=0, metavar="N", help="the random seed (default: 0)")

    summary = "score solution files by purity and NCCG, beside random clusters of the same sizes"
    parser = commands.add_parser("evaluate", help=summary, description=summary)
    parser.set_defaults(run=_evaluate)
    add = parser.add_argument
    add("solution", nargs="+", metavar="SOLUTION", help="lines of `docid cluster`")
    add("--categories", metavar="FILE", help="lines of `docid label [label ...]`, for purity")
    add(
        "--qrels",
        action="append",
        default=[],
        metavar="FILE",
        help="lines of `topic Q0 docid relevance`, for NCCG; may be given more than once",
    )


def _counts(listed: str) -> list[int]:
    parts = [part.strip() for part in listed.split(",")]
    if not all(part.isdecimal() and not part.startswith("0") for part in parts):
        raise argparse.ArgumentTypeError(
            f"expected numbers such as 100,1000, with no thousands separator; got {listed!r}"
        )
    return list(map(int, parts))


def _index(options: argparse.Namespace) -> None:
    if options.jobs < 1 and options.jobs != -1:
        raise ValueError(f"--jobs must be 1 or more; got {options.jobs}.")
    index = bk.ktree.index_collection(
        options.source,
        options.out,
        options.clusters,
        representation=options.representation,
        text=_TEXTS[options.text],
        analyzer=bk.Analyzer(options.language),
        order=options.order,
        n_components=options.dimensions,
        n_jobs=options.jobs,
        random_state=options.seed,
    )
    if index.resumed_shards:
        print(f"Shards already counted by an earlier run: {index.resumed_shards:,}")
    print(f"Articles: {len(index.ids):,}")
    print(f"Files skipped: {len(index.skipped):,}")
    print(f"Articles with nothing to go on (label -1): {(index.tree.labels_ < 0).sum():,}")
    print("Clusters by level:", " / ".join(f"{size:,}" for size in index.tree.level_sizes_))
    for name in [
        *(f"clusters-{count}.txt" for count in sorted(set(options.clusters))),
        "tree.bkbook",
    ]:
        print(f"Wrote {Path(options.out, name)}")


def _evaluate(options: argparse.Namespace) -> None:
    if not (options.categories or options.qrels):
        raise ValueError("There is nothing to score against: give --categories, --qrels or both.")
    from bkbook.experiments.inex import score

    categories = bk.inex.read_categories(options.categories) if options.categories else {}
    qrels: dict[str, set[str]] = {}
    for path in options.qrels:
        for topic, documents in bk.inex.read_qrels(path).items():
            qrels.setdefault(topic, set()).update(documents)

    for path in options.solution:
        solution = bk.inex.read_solution(path)
        labels = list(solution.values())
        truth = [categories.get(document, set()) for document in solution]
        relevant = bk.inex.relevant_rows(qrels, solution)
        if options.categories and not any(truth):
            raise ValueError(f"No document of {path} has a category in {options.categories}.")
        if options.qrels and not relevant:
            raise ValueError(f"No topic has two or more relevant documents in {path}.")
        print(
            f"{path}: {len(labels):,} documents, {len(set(labels) - {-1}):,} clusters, "
            f"{labels.count(-1):,} unplaced\n  {'':<12} {'score':>8} {'random':>8}"
        )
        labelled = sum(map(bool, categories.values()))
        for row in score(labels, truth if categories else None, relevant).itertuples():
            among = (
                f"{len(relevant):,} of {len(qrels):,} topics"
                if row.measure == "NCCG"
                else f"{sum(map(bool, truth)):,} of {labelled:,} labelled documents"
            )
            print(f"  {row.measure:<12} {row.score:8.4f} {row.random:8.4f}  on {among}")
