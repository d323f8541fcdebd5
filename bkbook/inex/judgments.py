"""The track's line-by-line files: topics, relevance judgments, categories and solutions."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from bkbook.storage import StrPath, replacing

# An id is none of what a spreadsheet makes of one: "7", 7,a or 7.0.
ID = re.compile(r'(?!#|\d+\.0+$)[^\s,;"]+')
_WHOLE_NUMBER = re.compile(r"(0|-?[1-9][0-9]*)(\.0+)?")


def read_topics(path: StrPath) -> dict[str, str]:
    """Each topic's title, from lines of `topic title`."""
    titles: dict[str, str] = {}
    for place, (topic, *words), _ in _lines(path, "topic title", 2):
        if titles.setdefault(topic, " ".join(words)) != " ".join(words):
            raise ValueError(f"{place}: topic {topic} already has another title.")
    return titles


def read_qrels(path: StrPath) -> dict[str, set[str]]:
    """Each topic's relevant documents, from lines of `topic Q0 docid x`, relevant if x > 0."""
    relevant: dict[str, set[str]] = {}
    for place, (topic, _, document, grade, *_), _ in _lines(path, "topic Q0 docid x", 4):
        _check_id(document, place)
        try:
            relevant.setdefault(topic, set()).update([document] if float(grade) > 0 else [])
        except ValueError:
            raise ValueError(f"{place}: the relevance {grade!r} is not a number.") from None
    return relevant


def read_categories(path: StrPath) -> dict[str, set[str]]:
    """Each document's categories, from lines of `docid label [label ...]`."""
    categories: dict[str, set[str]] = {}
    for place, (document, *labels), line in _lines(path, "docid label [label ...]", 1):
        if "\t" in line and any(" " in field.strip() for field in line.split("\t")):
            raise ValueError(
                f"{place} has both tabs and spaces, so its labels could be read in two ways. "
                "Write _ for a space within a label."
            )
        categories.setdefault(document, set()).update(labels)
    if not any(categories.values()):
        raise ValueError(f"{path} has no line of the form `docid label`, separated by spaces.")
    return categories


def read_solution(path: StrPath) -> dict[str, int | str]:
    """Each document's cluster, from lines of `docid label`. Whole numbers are read as such."""
    clusters: dict[str, int | str] = {}
    for place, (document, name, *others), _ in _lines(path, "docid label", 2):
        number = _WHOLE_NUMBER.fullmatch(name.replace("−", "-"))
        label = int(number[1]) if number else name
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
            _check_id(str(document), str(path))
            print(document, *("_".join(str(label).split()) for label in labels), file=file)


def relevant_rows(qrels: Mapping[str, Iterable[str]], ids: Iterable[str]) -> dict[str, list[int]]:
    """Judgments as row numbers in `ids`, for `metrics.nccg`.

    Only the topics with two or more relevant documents among `ids` are kept.
    """
    row_of = {document: row for row, document in enumerate(ids)}
    rows = {topic: sorted(row_of[d] for d in qrels[topic] if d in row_of) for topic in qrels}
    return {topic: found for topic, found in rows.items() if len(found) >= 2}


def _check_id(name: str, place: str) -> None:
    if not ID.fullmatch(name):
        raise ValueError(
            f"{place}: {name!r} is not an id. Fields are separated by spaces or tabs, with no "
            "commas, semicolons, quotation marks or decimal points."
        )


def _lines(path: StrPath, form: str, fewest: int) -> Iterator[tuple[str, list[str], str]]:
    """Where each line is, its fields and its text. Blank lines and comments are passed over."""
    kinds: list[tuple[bool, str]] = []  # where each run of numbered or of named ids starts
    with open(path, encoding="utf-8-sig") as file:
        try:
            for number, line in enumerate(file, 1):
                fields, place = line.split(), f"{path}, line {number}"
                if "\0" in line:  # UTF-16 with no byte-order mark
                    raise UnicodeError
                if not fields or fields[0].startswith("#"):
                    continue
                _check_id(fields[0], place)
                if len(fields) < fewest:
                    raise ValueError(f"{place}: expected `{form}`, separated by spaces.")
                if not kinds or kinds[-1][0] != fields[0].isdecimal():
                    kinds.append((fields[0].isdecimal(), place))
                yield place, fields, line
        except UnicodeError:
            raise ValueError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    if not kinds:
        raise ValueError(f"{path} has no line of the form `{form}`.")
    if [is_number for is_number, _ in kinds] == [False, True]:
        raise ValueError(f"{kinds[0][1]} looks like a title or header: put # before it.")
