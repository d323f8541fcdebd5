"""Make the student copies from the chapters: `python -m tools.students [--nbgrader COURSE]`."""

import argparse
import re
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tools.chapters import CHAPTERS, KERNEL, NOTEBOOKS, number, tags

EXERCISES = NOTEBOOKS / "exercises"
_SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION\n.*?### END SOLUTION", re.MULTILINE | re.DOTALL)
_LOCAL_LINK = re.compile(r"\[([^\]]+)\]\((?!https?:)[^) ]+\.(?:ipynb|md|bib|py)(?:#[^)]*)?\)")


def exercise_cells(chapter: Path) -> list[NotebookNode]:
    """The cells from the heading "Exercises" up to the next heading of that rank."""
    cells: list[NotebookNode] = []
    for cell in jupytext.read(chapter).cells:
        is_heading = cell.cell_type == "markdown" and cell.source.startswith("## ")
        if cells and is_heading:
            break
        if cells or (is_heading and cell.source.startswith("## Exercises")):
            cells.append(cell)
    return cells


def blanked(source: str) -> str:
    return _SOLUTION.sub(r"\1# YOUR CODE HERE\n\1raise NotImplementedError()", source)


def assignment(chapter: Path, with_solutions: bool = False) -> NotebookNode:
    """A chapter's exercises as a notebook that stands alone, marked up for nbgrader."""
    title = jupytext.read(chapter).cells[0].source.splitlines()[0]
    cells = [
        new_markdown_cell(
            f"{title}\n\nRead the chapter first. Replace each `YOUR CODE HERE` and "
            "`YOUR ANSWER HERE`. The cell after a code exercise checks it, and says what is wrong."
        )
    ]
    for position, cell in enumerate(exercise_cells(chapter)):
        source, (role, *_) = cell.source, tags(cell) or [""]
        if cell.cell_type == "markdown":
            source = _LOCAL_LINK.sub(r"\1", source)
        if not with_solutions:
            source = "YOUR ANSWER HERE" if role == "answer" else blanked(source)
        copy = (new_markdown_cell if cell.cell_type == "markdown" else new_code_cell)(source)
        if role in ("solution", "check", "answer"):
            copy.metadata["nbgrader"] = {
                "grade": role != "solution",
                "grade_id": f"{role}-{position}",
                "locked": role == "check",
                "schema_version": 3,
                "solution": role != "check",
                "task": False,
            } | ({} if role == "solution" else {"points": 1})
        cells.append(copy)
    for position, cell in enumerate(cells):
        cell.id = f"cell-{position}"
    return new_notebook(cells=cells, metadata={"kernelspec": KERNEL})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nbgrader", type=Path, metavar="COURSE", help="write COURSE/source")
    course = parser.parse_args().nbgrader
    for chapter in filter(exercise_cells, CHAPTERS):
        folder = course / "source" / f"chapter{number(chapter)}" if course else EXERCISES
        folder.mkdir(parents=True, exist_ok=True)
        nbformat.write(assignment(chapter, bool(course)), folder / f"{chapter.stem}.ipynb")


if __name__ == "__main__":
    main()
