"""The track's line-by-line files: topics, relevance judgments, categories and solutions."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from bkbook.labels import UNPLACED
from bkbook.storage import StrPath, replacing


def read_topics(path: StrPath) -> dict[str, str]:
    """Each topic's title, from lines of `topic title`."""
    return {topic: " ".join(words) for _, (topic, *words) in _lines(path, "topic title", 2)}


def read_qrels(path: StrPath) -> dict[str, set[str]]:
    """Each topic's relevant documents, from lines of `topic Q0 docid x`, relevant if x > 0."""
    relevant: dict[str, set[str]] = {}
    for place, (topic, _, document, grade, *_) in _lines(path, "topic Q0 docid relevance", 4):
        try:
            relevant.setdefault(topic, set()).update([document] if float(grade) > 0 else [])
        except ValueError:
            raise ValueError(f"{place}: the relevance {grade!r} is not a number.") from None
    return relevant


def read_categories(path: StrPath) -> dict[str, set[str]]:
    """Each document's categories, from lines of `docid label [label ...]`."""
    categories: dict[str, set[str]] = {}
    for _, (document, *labels) in _lines(path, "docid label [label ...]", 1):
        categories.setdefault(document, set()).update(labels)
    if not any(categories.values()):
        raise ValueError(f"{path} has no line of the form `docid label`, separated by spaces.")
    return categories


def read_solution(path: StrPath) -> dict[str, int | str]:
    """Each document's cluster, from lines of `docid label`. Whole numbers are read as such."""
    clusters: dict[str, int | str] = {}
    for place, (document, name, *others) in _lines(path, "docid label", 2):
        is_number = name == str(UNPLACED) or (name.isdecimal() and str(int(name)) == name)
        label = int(name) if is_number else name
        if set(others) - {name} or clusters.setdefault(document, label) != label:
            raise ValueError(f"{place}: document {document} is in more than one cluster.")
    return clusters


def write_solution(path: StrPath, ids: Iterable[Any], labels: Iterable[Any]) -> None:
    """Write a line of `docid label` for each document. An unplaced one has the label -1."""
    write_categories(path, ids, ([label] for label in labels))


def write_categories(
    path: StrPath, ids: Iterable[Any], categories: Iterable[Iterable[Any]]
) -> None:
    """Write a line of `docid label [label ...]` for each document, with _ for a label's spaces."""
    with replacing(path) as scratch, open(scratch, "w", encoding="utf-8", newline="\n") as file:
        for document, labels in zip(ids, categories, strict=True):
            if str(document).split() != [str(document)] or str(document).startswith("#"):
                raise ValueError(f"The id {document!r} is empty, holds a space or starts with #.")
            print(document, *("_".join(str(label).split()) for label in labels), file=file)


def relevant_rows(qrels: Mapping[str, Iterable[str]], ids: Iterable[str]) -> dict[str, list[int]]:
    """Judgments as row numbers in `ids`, for `metrics.nccg`.

    Only the topics with two or more relevant documents among `ids` are kept.
    """
    row_of = {document: row for row, document in enumerate(ids)}
    rows = {topic: sorted(row_of[d] for d in qrels[topic] if d in row_of) for topic in qrels}
    return {topic: found for topic, found in rows.items() if len(found) >= 2}


def _lines(path: StrPath, form: str, fewest: int) -> Iterator[tuple[str, list[str]]]:
    """Where each line is, and its fields. Blank lines and comments are passed over."""
    with open(path, encoding="utf-8-sig") as file:
        try:
            for number, line in enumerate(file, 1):
                fields, place = line.split(), f"{path}, line {number}"
                if "\0" in line:  # UTF-16 with no byte-order mark
                    raise UnicodeError
                if fields and not fields[0].startswith("#"):
                    if len(fields) < fewest:
                        raise ValueError(f"{place}: expected `{form}`, separated by spaces.")
                    yield place, fields
        except UnicodeError:
            raise ValueError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
