"""Reading a table of texts, whatever its format."""

import io
import re
from pathlib import Path

import pandas as pd

from bkbook.readers.delimited import layouts, read_delimited
from bkbook.readers.json_lines import read_json_lines
from bkbook.readers.source import OptionNeeded, name_of, read_bytes, read_text
from bkbook.readers.workbooks import read_workbook
from bkbook.storage import StrPath
from bkbook.validation import whole_number

FORMAT_OF_SUFFIX = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".xlsx": "xlsx",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
}
_ONLY_READ = {".tab": "tsv", ".xlsm": "xlsx", ".json": "jsonl"}
_FORMATS = ("csv", "tsv", "xlsx", "jsonl", "lines")
_NOT_READ = (".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".pdf", ".doc", ".docx", ".rtf")
_PACKED = (".gz", ".bz2", ".xz", ".zip")


def read_table(
    path: StrPath,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    header_row: int | None = None,
    quoting: str = "double",
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a table with every cell as typed: 007 stays "007", and "NA" is not missing.

    Blank rows are dropped. If a file could be read in two ways, the error says what to set.

    Args:
        path: A file, or "-" for standard input.
        format: "csv", "tsv", "xlsx", "jsonl", or "lines" for a text on each line, which gives
            one column named "text". By default the file's name says, or else its first lines.
        encoding: Any of Python's, such as "cp1252" or "utf-16".
        separator: The character between fields, or "tab". By default, whichever of comma,
            semicolon, tab and bar divides the rows evenly.
        header_row: The row that names the columns, from 1; rows above it are left out. With 0
            there is no header, and the columns are named "1", "2" and so on.
        quoting: "none" if quotation marks are ordinary text.
        sheet: A workbook's sheet. By default the longest, with a warning if there are others.
    """
    name = name_of(path)
    separator = "\t" if separator in ("tab", r"\t") else separator
    _check_options(format, separator, header_row, quoting)
    format = format or _format_from_name(Path(path))
    if format == "xlsx":
        table = read_workbook(read_bytes(path), name, sheet, header_row)
    else:
        text = read_text(path, encoding)
        if format is None:
            is_table = separator is not None or header_row is not None
            format = "csv" if is_table else _format_from_text(text, name)
        if format == "jsonl":
            table = read_json_lines(text, name)
        elif format == "lines":
            lines = [line.rstrip("\n") for line in io.StringIO(text, newline=None) if line.strip()]
            table = pd.DataFrame({"text": lines}, dtype=object)
        else:
            table = read_delimited(text, name, separator, header_row, quoting)
    if table.empty:
        raise ValueError(f"{name} holds no rows of data.")
    return table


def _check_options(
    format: str | None, separator: str | None, header_row: int | None, quoting: str
) -> None:
    if format not in (None, *_FORMATS):
        advice = f"with one of {', '.join(_FORMATS)}"
        raise OptionNeeded(f"There is no format {format!r}.", "format", advice)
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        advice = "with one character, or 'tab'"
        raise OptionNeeded(f"{separator!r} cannot separate fields.", "separator", advice)
    if quoting not in ("double", "none"):
        raise OptionNeeded(f"There is no quoting {quoting!r}.", "quoting", "with double or none")
    if header_row is not None:
        whole_number(header_row, "The header's row", least=0)


def _format_from_name(path: Path) -> str | None:
    suffix = path.suffix.lower()
    if path.is_dir():
        raise ValueError(f"{path} is a folder. Texts come from one file, a row or a line each.")
    if suffix in _NOT_READ:
        raise ValueError(f"Cannot read {suffix} files: save {path} as .xlsx, .csv or .txt.")
    if suffix in _PACKED:
        raise ValueError(f"{path} is compressed: unpack it first.")
    return (FORMAT_OF_SUFFIX | _ONLY_READ).get(suffix)


def _format_from_text(text: str, name: str) -> str:
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        return "jsonl"
    found = layouts(text, None)
    if not found or found[0].agreement < 0.8:
        return "lines"
    # Sentences have a space after a comma, and exports do not.
    if found[0].is_spaced:
        problem = f"{name} could be a table divided at {found[0].separator!r}, or a text a line."
        raise OptionNeeded(problem, "format", "to say which: csv or lines")
    return "csv"
