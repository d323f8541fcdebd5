"""JSON Lines: an object on each line. One JSON array of objects is read too."""

import io
import json
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import pandas as pd


def read_json_lines(text: str, name: str) -> pd.DataFrame:
    """A column for each key. A key that a record lacks is `pd.NA`, and null is None."""
    records = []
    for where, value in _values(text, name):
        if not isinstance(value, (dict, str)):
            raise ValueError(f"{where} of {name} is neither a JSON object nor a string.")
        records.append(value if isinstance(value, dict) else {"text": value})
    keys = list(dict.fromkeys(key for record in records for key in record))
    cells = [[record.get(key, pd.NA) for key in keys] for record in records]
    return pd.DataFrame(cells, columns=keys, dtype=object)


def _values(text: str, name: str) -> Iterator[tuple[str, Any]]:
    if text.lstrip().startswith("["):
        for number, value in enumerate(_parse(text, name, 1), 1):
            yield f"Item {number}", value
        return
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line.strip():
            yield f"Line {number}", _parse(line.rstrip(), name, number)


def _parse(text: str, name: str, first_line: int) -> Any:
    try:
        return json.loads(text, parse_float=Decimal)  # 1.10 stays 1.10
    except json.JSONDecodeError as error:
        raise ValueError(
            f"Line {first_line + error.lineno - 1} of {name} is not valid JSON: {error.msg} "
            f"(column {error.colno}). Each line should hold one whole object."
        ) from None
    except RecursionError:
        raise ValueError(f"Line {first_line} of {name} is nested too deeply.") from None
