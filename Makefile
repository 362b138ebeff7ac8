PYTHON ?= python3.11
CORES ?= 8
BIN := .venv/bin

.PHONY: run install dev text peers cnn test test-system test-lowest lint benchmarks pins

run: install
	$(BIN)/snakemake --cores $(CORES)

install: .venv/installed

.venv/installed: envs/requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps --requirement envs/requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

# Adds the tools for tests and lint.
dev: .venv/added-dev

# Adds the sentence encoder for free text. `dev` includes it.
text: .venv/added-text

# Adds faiss and GraphLearning, which needs a C++ compiler.
peers: .venv/added-peers

.venv/added-%: envs/%.txt .venv/installed
	$(BIN)/pip install --quiet --no-deps --requirement $<
	touch $@

# Adds PyTorch, which takes several gigabytes.
cnn: install
	$(BIN)/pip install --quiet --constraint envs/requirements.txt --requirement envs/cnn.txt

# Tests run side by side, so each keeps to one thread.
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
PYTEST := pytest --numprocesses auto --maxprocesses 8

test: dev
	$(ONE_THREAD) $(BIN)/$(PYTEST) -m "not system"

# These need root, Slurm, conda, Chromium and LaTeX; .ci/run shows how to get them.
test-system: dev cnn
	$(ONE_THREAD) $(BIN)/$(PYTEST) -m system

# The oldest dependencies that pyproject.toml allows, on tests that use each of them.
LOWEST_TESTS := $(patsubst %,tests/data/test_%.py,columns features images sentences tables) tests/labeling tests/report \
	tests/numerics/test_neighbors.py \
	tests/estimators/test_estimators.py::test_scikit_learns_checks \
	tests/archives/test_archives.py::test_the_example_verifies_elsewhere_once_its_data_is_supplied

test-lowest: .venv-lowest/installed
	$(ONE_THREAD) .venv-lowest/bin/$(PYTEST) -m "not system" $(LOWEST_TESTS)

.venv-lowest/installed: pyproject.toml | dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-lowest
	$(BIN)/uv pip install --quiet --python .venv-lowest --resolution lowest-direct --editable ".[text]" \
		--constraint envs/dev.txt onnx openpyxl pytest pytest-xdist
	touch $@

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint

benchmarks: peers
	$(BIN)/python benchmarks/speed.py

# An extra's file lists only what it adds to the user's packages. Existing pins stay if they can.
COMPILE := $(BIN)/uv pip compile pyproject.toml --quiet --python-version 3.11 --universal \
	--no-header --no-annotate

pins: dev
	$(COMPILE) --extra book --extra slurm --output-file envs/requirements.txt
	set -e; for extra in dev text peers; do \
		$(COMPILE) --extra $$extra --constraint envs/requirements.txt --output-file envs/$$extra.txt; \
		added=$$(grep -vxFf envs/requirements.txt envs/$$extra.txt); \
		echo "$$added" > envs/$$extra.txt; \
	done
