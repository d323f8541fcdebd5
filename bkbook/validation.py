"""Checks on arguments that both papers' code shares."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from os import PathLike
from typing import Any

import pandas as pd


def whole_number(value: Any, name: str, least: int = 1) -> int:
    """Return `value` as an int, or say why it will not do."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number, {least} or more; got {value!r}.")
    return int(value)


def as_texts(texts: Iterable[Any], name: str = "texts") -> list[str]:
    """Return any sequence of texts as a list, by position. None and NaN become empty texts."""
    if isinstance(texts, (str, bytes, PathLike)):
        raise ValueError(f"{name} must be a list of texts, not one string or path: write [text].")
    if isinstance(texts, Mapping) or getattr(texts, "ndim", 1) != 1:
        raise ValueError(f"{name} must be a list of texts, not a table: pass one column of it.")
    if not isinstance(texts, Iterable):
        raise ValueError(f"{name} must be a list of texts; got {type(texts).__name__}.")
    return [
        text if type(text) is str else _as_text(text, name, row) for row, text in enumerate(texts)
    ]


def _as_text(value: Any, name: str, row: int) -> str:
    if isinstance(value, str):
        return str(value)
    if pd.isna(value) is True:
        return ""
    raise ValueError(f"{name} must hold strings, but row {row} is of type {type(value).__name__}.")
