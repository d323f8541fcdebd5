"""The text of a file or of standard input, and the error for input that an option would mend."""

import os
import sys
from pathlib import Path

from bkbook.storage import StrPath

STANDARD_STREAM = "-"


class OptionNeeded(ValueError):
    """The input can be read, but not without being told how."""

    def __init__(self, problem: str, option: str, advice: str):
        super().__init__(problem, option, advice)

    def __str__(self) -> str:
        # The command line shows its flag wherever a message has `option=`.
        return "{} Use `{}=` {}.".format(*self.args)


def name_of(path: StrPath) -> str:
    return "standard input" if path == STANDARD_STREAM else os.fspath(path)


def read_bytes(path: StrPath) -> bytes:
    return sys.stdin.buffer.read() if path == STANDARD_STREAM else Path(path).read_bytes()


def read_text(path: StrPath, encoding: str) -> str:
    """Decode a whole file, keeping its line ends."""
    advice = "to name its encoding: cp1252 for Excel's plain CSV, utf-16 for its Unicode Text"
    try:
        return read_bytes(path).decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise OptionNeeded(f"There is no encoding {encoding!r}.", "encoding", advice) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        problem = f"{name_of(path)} is not {encoding} text (see line {line})."
        raise OptionNeeded(problem, "encoding", advice) from None
