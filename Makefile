# Each target makes its own environment from requirements.txt.
# To use the active one instead, a conda environment say: make test VENV=
PYTHON ?= python3
VENV ?= .venv
PY := $(if $(VENV),$(abspath $(VENV))/bin/python,python)
READY := $(if $(VENV),$(VENV)/.installed)
# A notebook's kernel is the first `python` on the path.
export PATH := $(if $(VENV),$(abspath $(VENV))/bin:)$(PATH)
TOOL := PYTHONPATH=docs "$(PY)" -m tools
NBVAL := --nbval --nbval-current-env --nbval-sanitize-with notebooks/nbval.cfg

.PHONY: book test lint lab data chapters bench

book: $(READY)
	@$(TOOL).book

# Two workers. loadscope keeps a notebook's cells together, in order.
test: lint
	"$(PY)" -m pytest -q -n 2 --dist loadscope $(NBVAL) notebooks tests

lint: $(READY)
	"$(PY)" -m ruff check .
	"$(PY)" -m ruff format --check .
	"$(PY)" -m mypy

lab: $(READY)
	"$(PY)" -m jupyterlab notebooks/00-start-here.ipynb --ServerApp.root_dir=.

data: $(READY)
	"$(PY)" -m bkbook data

# Execute each chapter's .py, rewrite its .ipynb and its student copy. ONLY="03 04" picks some.
chapters: $(READY)
	@$(TOOL).chapters $(ONLY)
	@$(TOOL).students

# The peers bring PyTorch with them, so the benchmarks have an environment of their own.
BENCH_VENV ?= .venv-bench
bench: $(BENCH_VENV)/.installed
	"$(BENCH_VENV)/bin/python" -m benchmarks $(ONLY)

$(BENCH_VENV)/.installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv $(BENCH_VENV)
	$(BENCH_VENV)/bin/python -m pip install --quiet -c requirements.txt -e ".[peers]"
	@# The GSDMM peer asks for an old scikit-learn, but works with the pinned one.
	$(BENCH_VENV)/bin/python -m pip install --quiet --no-deps tweetopic==0.4.0
	@touch $@

$(VENV)/.installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "bkbook needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet -r requirements.txt
	$(VENV)/bin/python -m pip install --quiet --no-deps -e .
	@touch $@
