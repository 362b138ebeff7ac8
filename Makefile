PYTHON ?= python3.11
CORES ?= 8
BIN := .venv/bin

.PHONY: run install cnn test test-system lint benchmarks pins

run: install
	$(BIN)/snakemake --cores $(CORES)

install: .venv/installed

.venv/installed: envs/requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps --requirement envs/requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

# Adds PyTorch, which takes several gigabytes.
cnn: install
	$(BIN)/pip install --quiet --constraint envs/requirements.txt --requirement envs/cnn.txt

# Tests run side by side, so each keeps to one thread.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 8

test: install
	$(PYTEST) -m "not system"

# These need root, Slurm, conda, Chromium and LaTeX; .ci/run shows how to get them.
test-system: cnn
	$(PYTEST) -m system

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint

benchmarks: install
	$(BIN)/python benchmarks/speed.py

pins:
	uv pip compile pyproject.toml --extra dev --python-version 3.11 --universal \
		--no-header --no-annotate --output-file envs/requirements.txt
