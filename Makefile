PYTHON ?= python3
BIN := .venv/bin
MARKS := not slow
# pip compiles nothing, so without a cache each process would compile torch again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-all lint pytest docs bench

.venv/runtime: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile -c constraints.txt -e .
	touch $@

.venv/dev: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile -c constraints.txt -e ".[dev]"
	touch $@ .venv/runtime

demo: .venv/runtime
	$(BIN)/gridseq train addition --out runs/demo-addition --overwrite
	$(BIN)/gridseq predict runs/demo-addition 99999999999999999999+1 31415926535897932384+27182818284590452353
	$(BIN)/gridseq explain runs/demo-addition 9876+345
	$(BIN)/gridseq train transpose --out runs/demo-transpose --overwrite
	$(BIN)/gridseq predict runs/demo-transpose '[[1,2,3],[4,5,6]]'

test: .venv/dev
	$(MAKE) -j2 lint pytest

test-all:
	$(MAKE) test MARKS=

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

pytest: .venv/dev
	$(BIN)/pytest -n 2 --dist worksteal -m "$(MARKS)"

docs: .venv/dev
	$(BIN)/python tests/run_docs.py

bench: .venv/dev
	$(BIN)/pip install --quiet --no-compile -c constraints.txt -e ".[bench]"
	# yoyodyne pins an older Python and torch, but its models run on these.
	$(BIN)/pip install --quiet --no-deps --ignore-requires-python yoyodyne==0.4.0
	$(BIN)/python -m benchmarks
