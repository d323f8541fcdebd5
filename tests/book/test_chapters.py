"""What nbval and jupytext let through on their own."""

import re
import subprocess
import sys

import jupytext
import nbformat
import pytest

from tools.chapters import CHAPTERS, NOTEBOOKS, ROOT, inputs, number, tags

each_chapter = pytest.mark.parametrize("chapter", CHAPTERS, ids=number)
CITATION = re.compile(r"references\.bib#([\w-]+)")
KEYS = set(re.findall(r"^@\w+\{([^,]+),", (ROOT / "references.bib").read_text("utf-8"), re.M))


def stored(chapter):
    return nbformat.read(chapter.with_suffix(".ipynb"), 4)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_every_notebook_has_a_script():
    assert sorted(path.with_suffix(".py") for path in NOTEBOOKS.glob("*.ipynb")) == CHAPTERS


@each_chapter
def test_pair_is_in_step(chapter):
    assert inputs(stored(chapter)) == inputs(jupytext.read(chapter))


@each_chapter
def test_every_cell_was_executed_in_order(chapter):
    counts = [cell.execution_count for cell in code_cells(stored(chapter))]
    assert counts == list(range(1, len(counts) + 1))


@each_chapter
def test_outputs_are_clean_and_nearly_all_compared(chapter):
    cells = code_cells(stored(chapter))
    for output in [output for cell in cells for output in cell.outputs]:
        assert output.output_type != "error"
        assert output.get("name") != "stderr"
        assert "image/svg+xml" not in output.get("data", {})
    assert sum(any(tag.startswith("nbval-") for tag in tags(cell)) for cell in cells) <= 2


@each_chapter
def test_citations_are_in_the_bibliography_and_the_chapters_references(chapter):
    body, _, listed = chapter.read_text("utf-8").partition("# ## References")
    assert set(CITATION.findall(body)) <= set(CITATION.findall(listed)) <= KEYS


def test_every_reference_is_cited():
    assert {key for path in CHAPTERS for key in CITATION.findall(path.read_text("utf-8"))} == KEYS


@pytest.mark.parametrize("tampered", [False, True])
def test_nbval_notices_a_changed_number(tmp_path, tampered):
    notebook = stored(CHAPTERS[0])
    last = next(i for i, cell in enumerate(notebook.cells) if "comparison" in tags(cell))
    del notebook.cells[last + 1 :]
    if tampered:
        data = notebook.cells[last].outputs[0].data
        for kind, text in data.items():
            data[kind] = re.sub(
                r"(?<=0\.\d\d)\d", lambda m: str((int(m[0]) + 1) % 10), text, count=1
            )
    nbformat.write(notebook, tmp_path / "copy.ipynb")
    options = ["--nbval", "--nbval-current-env", "--nbval-sanitize-with", NOTEBOOKS / "nbval.cfg"]
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", *options, "copy.ipynb"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert result.returncode == int(tampered), result.stdout
    assert ("1 failed" in result.stdout) == tampered
