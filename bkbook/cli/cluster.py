"""The options of `bkbook cluster`, `assign` and `demo`. Their work is in `clustering`."""

import argparse
from collections.abc import Callable
from importlib import import_module
from typing import Any

# The arguments of `read_table`. Each is a flag, and another with the prefix --background-.
TABLE_OPTIONS: dict[str, dict[str, Any]] = {
    "format": {"metavar": "NAME", "help": "csv, tsv, xlsx, jsonl or lines (default: by the file)"},
    "encoding": {"metavar": "NAME", "help": "such as cp1252 or utf-16 (default: utf-8)"},
    "separator": {"metavar": "CHAR", "help": "between fields (default: , ; | or tab, as fits)"},
    "header_row": {"metavar": "N", "type": int, "help": "the row of column names; 0 for none"},
    "quoting": {"metavar": "NAME", "help": "none, if quotation marks are ordinary text"},
    "sheet": {"metavar": "NAME", "help": "a workbook's sheet (default: the longest)"},
}
_EXAMPLE = "example: bkbook cluster tickets.csv --text subject --background manuals/ --out out.csv"


def flag(option: str) -> str:
    return f"--{option.replace('_', '-')}"


def add_commands(commands: Any) -> None:
    cluster = _command(commands, "cluster", "group the short texts in a table or text file")
    cluster.epilog = _EXAMPLE
    _add_input(cluster)
    _add_background(cluster)
    _add_method(cluster)
    _add_analyser(cluster)
    _add_outputs(cluster)
    _add_table_options(cluster)

    assign = _command(commands, "assign", "put new texts into the clusters of a saved model")
    assign.add_argument("model", help="a file that `bkbook cluster --save` wrote")
    _add_input(assign)
    _add_table_output(assign, default="-")
    _add_table_options(assign)

    demo = _command(commands, "demo", "cluster the built-in collection, SciPy's function summaries")
    _add_method(demo, clusters="7")  # one for each subpackage
    _add_outputs(demo)


def _command(commands: Any, name: str, summary: str) -> Any:
    # With no abbreviations, a flag that is added later cannot break a script.
    parser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    parser.set_defaults(
        run=lambda options: getattr(import_module("bkbook.cli.clustering"), name)(options)
    )
    return parser


def _add_input(parser: Any) -> None:
    add = parser.add_argument
    add("input", help="CSV, TSV, xlsx, JSON Lines or a text on each line; - for standard input")
    add("--text", metavar="COLUMN", help="the texts' column, if it is not obvious")
    add("--labels", metavar="COLUMN", help="known classes, used only to score the clusters")


def _add_background(parser: Any) -> None:
    group = parser.add_argument_group(
        "background",
        "Longer documents on the same subjects; several sources add up. Each flag for reading the "
        "input has a twin for the background, such as --background-encoding.",
    )
    add = group.add_argument
    add(
        "--background",
        metavar="PATH",
        action="append",
        default=[],
        help="a folder of text, Markdown and HTML files, or a file with a document in each row",
    )
    add("--background-column", metavar="COLUMN", help="another column of the input")
    add("--background-text", metavar="COLUMN", help="the column of a --background table")
    for option, settings in TABLE_OPTIONS.items():
        add(flag(f"background_{option}"), **settings | {"help": argparse.SUPPRESS})


def _add_method(parser: Any, clusters: str = "auto") -> None:
    add = parser.add_argument_group("method").add_argument
    add(
        "--clusters",
        metavar="K",
        type=_clusters,
        default=clusters,
        help=f"how many, or auto (default: {clusters})",
    )
    add("--links", metavar="N", type=_at_least(1), default=10, help="links kept (default: 10)")
    add("--no-refine", action="store_true", help="stop at the paper's method")
    add("--seed", metavar="N", type=_at_least(0), default=0, help="for the search (default: 0)")


def _add_analyser(parser: Any) -> None:
    add = parser.add_argument_group("words").add_argument
    add(
        "--language",
        metavar="NAME",
        default="english",
        help="the stemmer, such as german or de; none keeps words whole (default: english)",
    )
    add("--stop-words", metavar="FILE", help="a UTF-8 file of more words to ignore")
    add("--no-default-stop-words", action="store_true", help="count English function words too")


def _add_outputs(parser: Any) -> None:
    group = parser.add_argument_group("output")
    _add_table_output(group, default=None)
    group.add_argument("--report", metavar="FILE", help="one HTML page that maps the clusters")
    group.add_argument("--save", metavar="FILE", help="the model, for `bkbook assign`")


def _add_table_output(parser: Any, default: str | None) -> None:
    parser.add_argument(
        "--out",
        metavar="FILE",
        default=default,
        help="the input with cluster, cluster_name and confidence added: .csv, .tsv, .xlsx or "
        f".jsonl; - for CSV on standard output{' (the default)' if default else ''}",
    )
    parser.add_argument(
        "--no-formula-guard",
        action="store_true",
        help="in CSV and TSV, put no apostrophe before a text that looks like a formula",
    )


def _add_table_options(parser: Any) -> None:
    group = parser.add_argument_group("reading the input")
    for option, settings in TABLE_OPTIONS.items():
        group.add_argument(flag(option), **settings)


def _at_least(least: int, other: str = "") -> Callable[[str], int]:
    def parse(typed: str) -> int:
        if not typed.strip().isdecimal() or int(typed) < least:
            raise argparse.ArgumentTypeError(f"give {other}a whole number, {least} or more")
        return int(typed)

    return parse


def _clusters(typed: str) -> int | str:
    return "auto" if typed.lower() == "auto" else _at_least(1, "auto or ")(typed)
