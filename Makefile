PYTHON ?= python$(shell cat .python-version)
# flashlight-text, a baseline of `make bench`, has no build for a later Python than 3.12.
OLD_PYTHON ?= python3.11
BIN := .venv/bin
FITS := import sys; sys.exit(sys.version_info[:2] != (3, 14))
NPM_FLAGS := --silent --no-package-lock --no-audit --no-fund --ignore-scripts --fetch-retries=0
# The baselines and the public data sets that `make bench` times against.
SHARED ?= ../shared

# A pytest marker expression. By default every test runs.
TESTS ?=

.PHONY: demo test bench

demo: .venv/.base
	$(BIN)/python train.py experiment=demo

test: .venv/.all $(if $(shell command -v npm),tests/node/node_modules)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --num-workers 2
	$(BIN)/lint-imports
	OMP_WAIT_POLICY=passive OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal -m '$(TESTS)'

bench: .venv/.all .venv/flashlight
	$(BIN)/python benchmarks/run.py $(SHARED)

# Without npm's registry, the one test that needs this is skipped.
tests/node/node_modules: tests/node/package.json
	-cd tests/node && npm install $(NPM_FLAGS) && touch node_modules

.venv/flashlight: .venv/.made
	$(OLD_PYTHON) -m venv --clear $@
	$@/bin/pip install --quiet flashlight-text==0.0.7 numpy

.venv/.made: .python-version
	@$(BIN)/python -c '$(FITS)' 2>/dev/null || $(PYTHON) -c '$(FITS)' || \
		{ echo "error: $(PYTHON) is not Python 3.14. Name one, as in: make demo PYTHON=/usr/local/bin/python3.14" >&2; exit 1; }
	@{ test -x $(BIN)/pip && $(BIN)/python -c '$(FITS)'; } || $(PYTHON) -m venv --clear .venv
	touch $@

.venv/.base: .venv/.made pyproject.toml constraints.txt
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

# uv takes half pip's time, and installs vpype, which reads our SVG in the tests but does not yet claim 3.14.
.venv/.all: .venv/.made pyproject.toml constraints.txt
	$(BIN)/pip install --quiet --constraint constraints.txt uv
	UV_HTTP_TIMEOUT=180 $(BIN)/uv pip install --quiet --system-certs --python .venv --constraint constraints.txt \
		--editable '.[dev,onnx,sweep]' vpype vpype-gcode
	touch $@
