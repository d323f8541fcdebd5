"""Writing a table, whole or not at all."""

import csv
import io
import json
import math
import re
import sys
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

import pandas as pd

from bkbook.readers.grid import cell_text
from bkbook.readers.source import STANDARD_STREAM
from bkbook.readers.tables import FORMAT_OF_SUFFIX
from bkbook.readers.workbooks import write_workbook
from bkbook.storage import StrPath, replacing

# What a spreadsheet would run. A signed number and a lone dash are harmless.
_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?![\d.,]*(?:[eE][+-]?\d+)?%?\s*\Z))")


def write_table(table: pd.DataFrame, path: StrPath, *, formula_guard: bool = True) -> None:
    """Write a table without its index. Text files are UTF-8.

    Args:
        path: Ends in .csv, .tsv, .xlsx or .jsonl; "-" is CSV on standard output.
        formula_guard: In CSV and TSV, put an apostrophe before a text that a spreadsheet would
            run as a formula. A workbook marks its texts as such, and needs none.
    """
    format = output_format(path)
    rows = [list(table.columns), *table.astype(object).to_numpy().tolist()]
    if format == "xlsx":
        with replacing(path) as scratch:
            write_workbook(scratch, rows)
        return
    if format == "jsonl":
        text = _json_lines(rows)
    else:
        text = _delimited(rows, "\t" if format == "tsv" else ",", formula_guard)
    data = text.encode("utf-8", "backslashreplace")  # JSON can hold half an emoji
    if path == STANDARD_STREAM:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    else:
        with replacing(path) as scratch:
            scratch.write_bytes(data)


def output_format(path: StrPath) -> str:
    """The format that a file's name asks for."""
    suffix = ".csv" if path == STANDARD_STREAM else Path(path).suffix.lower()
    if suffix not in FORMAT_OF_SUFFIX:
        raise ValueError(f"Cannot write {path}: its name must end in .csv, .tsv, .xlsx or .jsonl.")
    return FORMAT_OF_SUFFIX[suffix]


def _delimited(rows: Sequence[list[Any]], separator: str, formula_guard: bool) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    for row in rows:
        cells = map(cell_text, row)
        writer.writerow(
            f"'{cell}" if formula_guard and _FORMULA.match(cell) else cell for cell in cells
        )
    return text.getvalue()


def _json_lines(rows: Sequence[list[Any]]) -> str:
    keys = [_json(str(name)) for name in rows[0]]
    if repeated := [key for key in keys if keys.count(key) > 1]:
        raise ValueError(f"JSON cannot hold two columns named {repeated[0]}: write .csv instead.")
    lines = []
    for row in rows[1:]:
        pairs = zip(keys, row, strict=True)
        members = (f"{key}: {_json(value)}" for key, value in pairs if value is not pd.NA)
        lines.append(f"{{{', '.join(members)}}}\n")
    return "".join(lines)


def _json(value: Any) -> str:
    if isinstance(value, Decimal):
        return str(value)
    if isinstance(value, float) and math.isnan(value):
        return "null"
    return json.dumps(
        value,
        ensure_ascii=False,
        default=lambda other: float(other) if isinstance(other, Decimal) else cell_text(other),
    )
