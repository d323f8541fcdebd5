"""A background, from a folder of documents or from a table."""

import os
import re
import warnings
from pathlib import Path
from typing import Any

from bkbook.parallel import progress
from bkbook.readers.columns import text_column
from bkbook.readers.passages import BLOCKS_OF_SUFFIX, passages
from bkbook.readers.source import OptionNeeded, name_of, read_text
from bkbook.readers.tables import read_table
from bkbook.storage import StrPath
from bkbook.validation import whole_number


def read_background(
    path: StrPath,
    *,
    text: str | None = None,
    passage_length: int = 1000,
    encoding: str = "utf-8",
    **table_options: Any,
) -> list[str]:
    """Read background documents.

    Args:
        path: A folder, whose text, Markdown and HTML files are cut into passages, at any depth;
            one Markdown or HTML file, cut likewise; or anything that `read_table` reads, in which
            each row or line is a document.
        text: The column of a table that holds the documents, if it is not obvious.
        passage_length: The most characters in a passage, apart from its headings.
        table_options: Passed to `read_table`.
    """
    length = whole_number(passage_length, "passage_length")
    source = Path(path)
    is_marked_up = source.suffix.lower() in BLOCKS_OF_SUFFIX.keys() - {".txt"}
    if source.is_dir() or is_marked_up:
        files = _document_files(source) if source.is_dir() else [source]
        documents = [
            passage
            for file in progress(files, "Reading the background", unit="file")
            for passage in _file_passages(file, encoding, length)
        ]
    else:
        column = text_column(read_table(path, encoding=encoding, **table_options), text)
        documents = [document for document in column if document.strip()]
    if not documents:
        raise ValueError(f"The background {name_of(path)} holds no text.")
    return documents


def _file_passages(file: Path, encoding: str, length: int) -> list[str]:
    try:
        text = re.sub(r"\r\n?", "\n", read_text(file, encoding))
    except OptionNeeded as error:  # naming one file's encoding would garble the others
        problem = f"{error.args[0]} Save it as UTF-8."
        raise OptionNeeded(problem, "encoding", "only if all the files share another") from None
    return passages(BLOCKS_OF_SUFFIX[file.suffix.lower()](text), length)


def _document_files(folder: Path) -> list[Path]:
    """The readable files in the same order on every system, without the hidden ones."""

    def refuse(error: OSError) -> None:
        raise error

    files = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files += [Path(parent, name) for name in names if not name.startswith(".")]
    files.sort(key=lambda file: file.parts)
    documents = [file for file in files if file.suffix.lower() in BLOCKS_OF_SUFFIX]
    others = {file.suffix.lower() or file.name for file in files} - BLOCKS_OF_SUFFIX.keys()
    kinds = ", ".join(sorted(others)[:8])
    if not documents:
        found = f", only {kinds}" if kinds else ""
        raise ValueError(f"The background {folder} holds no .txt, .md or .html files{found}.")
    if others:
        warnings.warn(
            f"Left out {len(files) - len(documents):,} of the files in {folder} ({kinds}): only "
            "text, Markdown and HTML are read.",
            stacklevel=3,
        )
    return documents
