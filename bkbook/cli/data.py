"""`bkbook data`."""

import argparse
from typing import Any

import bkbook as bk


def add_commands(commands: Any) -> None:
    summary = "download the book's collections (80 MB) into BKBOOK_DATA or your cache folder"
    commands.add_parser("data", help=summary, description=summary).set_defaults(run=_download)


def _download(_options: argparse.Namespace) -> None:
    print(f"Every collection is in {bk.datasets.fetch_all()}, verified.")
